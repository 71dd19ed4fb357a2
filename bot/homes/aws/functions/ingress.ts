import { answerRequest, type HttpRequest, type HttpResponse } from '../ingress.ts';
import { ownStage } from '../own-stage.ts';

const stage = ownStage();

export function handler(request: HttpRequest): Promise<HttpResponse> {
  return answerRequest(stage, request);
}
