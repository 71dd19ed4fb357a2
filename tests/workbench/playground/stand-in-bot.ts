import { fileURLToPath } from 'node:url';
import sharp from 'sharp';
import { onTestFinished } from 'vitest';
import type { RunView } from '../../../bot/engine/report/view.ts';
import { startPlayground } from '../../../bot/workbench/playground/index.ts';
import { connectBolt, openWorkspace } from '../../support/bolt-app.ts';

const plain = (text: string) => ({ type: 'plain_text' as const, text });
const mrkdwn = (text: string) => ({ type: 'mrkdwn' as const, text });
const section = (text: string) => ({ type: 'section', text: mrkdwn(text) });
const input = (label: string, element: object, optional = false) => ({
  type: 'input',
  block_id: label,
  label: plain(label),
  optional,
  element: { action_id: 'value', ...element },
});
const options = ['staging', 'production'].map((value) => ({ text: plain(value), value }));

const form = {
  type: 'modal' as const,
  callback_id: 'form',
  title: plain('Run a template'),
  submit: plain('Run'),
  blocks: [
    input('Service', { type: 'plain_text_input', placeholder: plain('billing') }),
    input('Environment', { type: 'static_select', options, initial_option: options[0] }),
    input('Notify', { type: 'checkboxes', options }, true),
    input('Owner', { type: 'users_select' }, true),
    input('Table', { type: 'file_input' }),
  ],
};

const approval = (text: string) => [
  { type: 'header', text: plain('Approve this?') },
  { ...section(text), fields: [mrkdwn('*Effect*\n:warning: Cannot be undone'), mrkdwn('*Asked by*\n<@U0MEMBER>')] },
  {
    type: 'actions',
    elements: [
      {
        type: 'button',
        action_id: 'approve',
        style: 'primary',
        text: plain('Approve'),
        confirm: {
          title: plain('Go ahead?'),
          text: mrkdwn('It is *final*.'),
          confirm: plain('Yes'),
          deny: plain('No'),
        },
      },
      { type: 'button', action_id: 'deny', style: 'danger', text: plain('Deny') },
    ],
  },
];

const at = (ms: number) => new Date(Date.UTC(2026, 0, 5, 9) + ms).toISOString();
const step = (skill: string, from: number, to: number) => ({
  status: 'completed' as const,
  skill,
  needs: [],
  input: { group_by: 'region' },
  output: { rows: 3 },
  message: 'Read 3 rows.',
  attempts: 1,
  started_at: at(from),
  ended_at: at(to),
  skill_ms: to - from - 10,
});
const run: RunView = {
  id: 'r1',
  status: 'completed',
  title: 'chart revenue by region',
  user: 'U0MEMBER',
  channel: 'C0GENERAL',
  via: 'mention',
  requested_at: at(0),
  ended_at: at(1400),
  reply: '',
  waiting_for: [],
  approvals: [],
  steps: { stats: step('data.data_stats@1.0.0', 120, 480), chart: step('data.data_chart@1.0.0', 500, 1350) },
  shortlist: {
    fits: true,
    method: 'lexical',
    candidates: [
      { id: 'data.data_chart', score: 0.91, signals: { text: 0.71, attachment: 0.2 } },
      { id: 'images.image_batch_process', score: 0.12, signals: { text: 0.12 } },
    ],
  },
  rounds: [
    {
      by: 'keywords',
      durationMs: 4,
      rejections: [],
      final: true,
      nominations: [{ step: 'chart', tool: 'data.data_chart', input: {}, needs: [], askFor: [], repairs: [] }],
    },
  ],
};

const suggestions = [
  {
    label: 'Chart a spreadsheet',
    text: 'chart revenue by region',
    files: [fileURLToPath(new URL('fixtures/sales.csv', import.meta.url))],
  },
  { label: 'Run a project', text: '/project run', files: [] },
  { label: 'See the skills', text: 'what can you do?', files: [] },
];

/** The playground in front of a small real Bolt app, which shows an attached CSV as a table and uploads a fixed picture. */
export async function startWithStandInBot() {
  const { slack, client } = await openWorkspace();
  const app = await connectBolt(slack);
  const download = async (url: string) =>
    (await fetch(url, { headers: { authorization: `Bearer ${slack.botToken}` } })).text();

  app.event('app_mention', async ({ event }) => {
    const [file] = (event.files ?? []) as { url_private_download: string }[];
    if (!file) return;
    const lines = (await download(file.url_private_download)).trim().split('\n');
    await client.chat.postMessage({
      channel: event.channel,
      thread_ts: event.ts,
      text: 'Done',
      metadata: { event_type: 'skillhand', event_payload: { run: run.id, key: 'receipt' } },
      blocks: [
        section(':white_check_mark: *Chart* `data.data_chart` · 850 ms'),
        { type: 'markdown', text: `Read **${lines.length - 1} rows**.` },
        {
          type: 'table',
          column_settings: [{}, { align: 'right' }],
          rows: lines.map((line) => line.split(',').map((text) => ({ type: 'raw_text' as const, text }))),
        },
        { type: 'context', elements: [mrkdwn('Run `r1` · _No model was used_')] },
      ],
    });
    const picture = await sharp({ create: { width: 800, height: 300, channels: 3, background: '#dcd8fb' } })
      .png()
      .toBuffer();
    await client.filesUploadV2({
      channel_id: event.channel,
      thread_ts: event.ts,
      file: picture,
      filename: 'chart.png',
    });
  });
  app.command('/project', async ({ ack, command }) => {
    if (command.text === 'run') await client.views.open({ trigger_id: command.trigger_id, view: form });
    await ack(command.text === 'run' ? '' : 'No projects yet.');
  });
  app.shortcut('run_template', async ({ ack, shortcut }) => {
    await client.views.open({ trigger_id: shortcut.trigger_id, view: form });
    await ack();
  });
  app.view('form', async ({ ack, view }) => {
    const [service, environment, , , table] = form.blocks.map(({ block_id }) => view.state.values[block_id]?.value);
    if (service?.value !== 'billing')
      return ack({ response_action: 'errors', errors: { Service: 'No such service.' } });
    await ack();
    const content = await download(table?.files?.[0]?.url_private_download ?? '');
    const text = `Deploy *billing* to ${environment?.selected_option?.value} with \`${content}\``;
    await client.chat.postMessage({ channel: 'general', text, blocks: approval(text) });
  });
  app.action('approve', async ({ ack, body, respond }) => {
    await ack();
    await respond(`Approved by <@${body.user.id}>`);
  });
  app.event('app_home_opened', async ({ event }) => {
    await client.views.publish({
      user_id: event.user,
      view: { type: 'home', blocks: [section(`Skills for <@${event.user}>`)] },
    });
  });

  const playground = await startPlayground({
    slack,
    suggestions,
    inspect: async (id) => (id === run.id ? run : undefined),
    commands: [
      { command: '/project', description: 'Start and steer projects', usage: 'run NAME k=v' },
      { command: '/skill', description: 'List and show skills', usage: 'list' },
    ],
    shortcuts: [{ name: 'Run a template', callbackId: 'run_template' }],
  });
  onTestFinished(() => playground.close());
  return { slack, client, url: playground.url };
}
