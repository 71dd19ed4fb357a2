import { join, resolve } from 'node:path';
import type { Config } from '../catalog/config/config.ts';
import { isHidden, outlineOf } from '../catalog/templates/outline.ts';
import type { Template } from '../catalog/templates/template.ts';
import { loadRun } from '../engine/record/run-log.ts';
import { viewOf } from '../engine/report/view.ts';
import { allTools } from '../engine/rights/offered.ts';
import type { EngineParts } from '../homes/assemble-engine.ts';
import { scratchFolder } from '../homes/local/data-folder.ts';
import type { LocalBotOptions } from '../homes/local/local-bot.ts';
import { type Serving, serve } from '../homes/local/serve.ts';
import { explainListenFault, portOf, publicUrlOf } from '../homes/local/settings.ts';
import { packageRoot } from '../package-root.ts';
import { SHORTCUT } from '../slack/app-manifest.ts';
import { type FakeSlack, startFakeSlack } from './fake-slack/index.ts';
import { startPlayground } from './playground/index.ts';
import type { TemplateCard } from './playground/protocol.ts';
import { SUGGESTIONS } from './playground/suggestions.ts';

type DevOptions = Pick<LocalBotOptions, 'settings' | 'log' | 'adapt'>;

/** The bot as `serve` runs it, with a fake Slack in place of a workspace, and the playground as that Slack's client. */
export async function dev({
  settings,
  log,
  adapt = (parts) => parts,
}: DevOptions): Promise<Serving & { slack: FakeSlack }> {
  const port = portOf(settings.env);
  const dataDir = resolve(settings.dataDir);
  const slack = await startFakeSlack({
    rateSpeed: 1,
    shareDelayMs: 100,
    keeping: { folder: join(dataDir, 'playground'), scratch: scratchFolder(dataDir) },
  });
  const stops: (() => Promise<unknown>)[] = [slack.close];
  const close = async (): Promise<void> => {
    for (const stop of stops.splice(0).reverse()) await stop();
  };

  try {
    const slackEnv = {
      SLACK_BOT_TOKEN: slack.botToken,
      SLACK_SIGNING_SECRET: slack.signingSecret,
      SLACK_API_URL: slack.apiUrl,
      SLACK_APP_TOKEN: undefined,
    };
    // A key that is in the shell for other tools must not stop a first try.
    const noModel = settings.env.SKILLHAND_MODEL ? {} : { OPENAI_API_KEY: undefined, OPENAI_BASE_URL: undefined };
    const own = { ...slackEnv, ...noModel, PORT: '0', HOST: '127.0.0.1' };
    const env = { ...settings.env, ...own };
    const {
      bot,
      url,
      edge,
      routes,
      close: stopServing,
    } = await serve({
      settings: { ...settings, env, currentEnv: () => ({ ...settings.currentEnv(), ...own }) },
      log,
      admins: [slack.users.admin.id],
      withStandIns: true,
      adapt: (parts) => adapt({ ...parts, config: () => lendingStandIns(parts) }),
    });
    stops.push(stopServing);
    slack.connect(`${url}/slack/events`);

    const tools = new Set(allTools(bot.engine.catalog()).map(({ id }) => id));
    const playground = await startPlayground({
      slack,
      routes,
      port,
      host: settings.env.HOST || '127.0.0.1',
      suggestions: SUGGESTIONS.filter(({ shows }) => !shows || tools.has(shows)).map(({ label, text, files }) => ({
        label,
        text,
        files: files.map((name) => join(packageRoot(), 'samples', name)),
      })),
      commands: [
        { command: '/project', description: 'Start and steer projects', usage: 'run TEMPLATE name=value' },
        { command: '/skill', description: 'List, show and administer skills', usage: 'list' },
      ],
      shortcuts: [{ name: 'Start a project', callbackId: SHORTCUT }],
      templates: () => bot.engine.catalog().templates.flatMap((it) => (it.lacks.length === 0 ? [cardOf(it)] : [])),
      async inspect(id) {
        const run = await loadRun(bot.engine.journal, id);
        return run && viewOf(run);
      },
    }).catch(explainListenFault);
    stops.push(playground.close);
    edge.origin = publicUrlOf(env) ?? playground.url;
    return { bot, slack, edge, routes, url: playground.url, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** The rule that `temporary_access` asks a team to write. Their own skills get no rule that they did not write. */
function lendingStandIns({ config, catalog }: EngineParts): Config {
  const own = config();
  if (catalog().registry.resolve('access.grant')?.source.kind !== 'builtin') return own;
  return { ...own, rules: [...own.rules, { skills: ['access.*'], allow: ['template:temporary_access'] }] };
}

function cardOf({ name, description, steps }: Template): TemplateCard {
  const specs = new Map(steps.map((spec) => [spec.name, spec]));
  const shown = steps
    .filter((spec) => !isHidden(spec))
    .map((spec) => [spec.name, outlineOf(spec, (it) => specs.get(it))]);
  return { name, description, steps: Object.fromEntries(shown) };
}
