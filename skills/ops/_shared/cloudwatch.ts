import { type Call, excerpt, requiredSetting, SkillError } from 'skillhand/skill';

export const cloudWatchSettings = ['CLOUDWATCH_REGION', 'CLOUDWATCH_ENDPOINT'];

const CODES: Record<string, number> = {
  AccessDenied: 403,
  AccessDeniedException: 403,
  CredentialsProviderError: 412,
  InvalidParameterException: 400,
  ResourceNotFoundException: 404,
  Throttling: 429,
  ThrottlingException: 429,
};

/** Credentials are left to the SDK: on AWS they are those of the skill's own role. */
export function clientOptions(call: Call): { region: string; endpoint: string | undefined } {
  return {
    region: requiredSetting(call, 'CLOUDWATCH_REGION'),
    endpoint: call.setting('CLOUDWATCH_ENDPOINT') || undefined,
  };
}

/** These skills only read, so every failure is one with no effect. */
export function explainFailure(what: string, cause: Error): SkillError {
  const message = `Could not read ${what} (${cause.name}): ${excerpt(cause.message, 400)}`;
  return new SkillError(CODES[cause.name] ?? 502, message, { cause });
}
