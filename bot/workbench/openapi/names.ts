import anyAscii from 'any-ascii';

/** As in `Started<` and `price[>=]`, where the sign is all that tells two parameters apart. */
const SIGNS: Record<string, [ofTimes: string, ofNumbers: string]> = {
  '<=': ['until', 'at_most'],
  '>=': ['from', 'at_least'],
  '<': ['before', 'below'],
  '>': ['after', 'above'],
  '!': ['not', 'not'],
  '~': ['like', 'like'],
};

/** `getInvoiceByID`, `X-Request-Id` and `订单` give `get_invoice_by_id`, `x_request_id` and `ding_dan`. */
export function snakeCase(name: string): string {
  return (anyAscii(name).match(/[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+/g) ?? []).join('_').toLowerCase();
}

export function parameterName(apiName: string, isTime: boolean): string {
  const worded = apiName.replace(/[<>]=?|[!~]/g, (sign) => ` ${SIGNS[sign]?.[isTime ? 0 : 1]} `);
  return snakeCase(worded).replace(/^(?=\d)/, 'field_') || 'field';
}
