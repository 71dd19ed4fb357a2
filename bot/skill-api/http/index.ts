/** `skillhand/http`: requests that reach only public addresses, and those that the operator has allowed. */
export { ALLOWED_PRIVATE_HOSTS, hostAndPort } from './address-guard.ts';
export { isAttachment, isText, mediaTypeOf, saveAnswer } from './download.ts';
export type { HttpResponse } from './exchange.ts';
export { codeForStatus, parseWebUrl, sendGuarded } from './guarded-http.ts';
export { headerFault } from './headers.ts';
export { failureFor, isFailure, statusLine } from './status.ts';
export { fileBody, multipartBody, withBodyHeaders } from './upload.ts';
