import { loadConfig } from '../../catalog/config/load-config.ts';
import { UsageError } from '../../errors.ts';
import { readSettings } from '../../homes/local/settings.ts';
import { appManifest, type ManifestOptions } from '../../slack/app-manifest.ts';
import { EXIT, printJson, tell } from '../output.ts';

export async function manifest({ url, suffix }: ManifestOptions): Promise<number> {
  if (url && !(url.startsWith('https://') && URL.canParse(url))) throw new UsageError('--url must be an https:// URL.');
  // Slack takes a command of 32 characters, and `/project-` has nine.
  if (suffix && !/^[a-z0-9_-]{1,23}$/.test(suffix))
    throw new UsageError('--suffix takes up to 23 lower-case letters, digits, hyphens and underscores.');
  const isOrigin = url && new URL(url).pathname === '/';
  const agentView = loadConfig(readSettings(process.env).dir).slack.agent_view;
  printJson(appManifest({ agentView, url: isOrigin ? new URL('/slack/events', url).href : url, suffix }));
  tell(
    `Paste this at https://api.slack.com/apps, under "From a manifest".${url ? '' : ' It uses Socket Mode; for HTTP, give --url.'}`,
  );
  return EXIT.ok;
}
