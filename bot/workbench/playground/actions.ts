import { isAcknowledged } from '../fake-slack/delivery.ts';
import type { FormValues } from '../fake-slack/form-state.ts';
import type { Ack, FakeSlack, User, View } from '../fake-slack/index.ts';
import type { PlaygroundOptions } from './options.ts';
import type { PostedForm } from './posted-form.ts';
import { action, type Outcome } from './protocol.ts';

/** Does in the workspace what a person did on the page. */
export async function perform(options: PlaygroundOptions, user: User, form: PostedForm): Promise<Outcome> {
  const { slack } = options;
  const given = action.parse(JSON.parse(String(form.texts('action')[0])));
  switch (given.type) {
    case 'say': {
      const said = await slack.say({ ...given, user, files: form.uploads('files') });
      return { ...outcomeOf(said), ts: said.ts };
    }
    case 'command':
      return runCommand(options, user, given.channel, given.text);
    case 'suggestion':
      return suggest(options, user, given.channel, given.index);
    case 'shortcut':
      return { ts: slack.workspace.nextTs(), ...outcomeOf(await slack.shortcut({ ...given, user })) };
    case 'click': {
      const view = given.viewId ? openView(slack, user, given.viewId) : undefined;
      return outcomeOf(await slack.click({ ...given, user, view }));
    }
    case 'submit': {
      const view = openView(slack, user, given.viewId);
      const { errors, ...ack } = await slack.submit({ user, view, values: formValues(view, form) });
      return Object.keys(errors).length > 0 ? { errors } : outcomeOf(ack);
    }
    case 'dismiss':
      await slack.dismiss({ user, view: openView(slack, user, given.viewId) });
      return {};
    case 'home':
      return outcomeOf(await slack.openHome(user));
  }
}

async function runCommand(
  { slack, commands = [] }: PlaygroundOptions,
  user: User,
  channel: string,
  line: string,
): Promise<Outcome> {
  const [command = ''] = line.split(/\s/, 1);
  const known = commands.map((hint) => hint.command);
  if (!known.includes(command)) return { problem: `${command} is not a command here. Try: ${known.join(', ')}` };
  const ts = slack.workspace.nextTs();
  await slack.command({ user, channel, command, text: line.slice(command.length).trim() });
  return { ts };
}

async function suggest(options: PlaygroundOptions, user: User, channel: string, index: number): Promise<Outcome> {
  const { slack } = options;
  const suggestion = options.suggestions[index];
  if (!suggestion) return { problem: 'That suggestion is gone. Reload the page.' };
  const { text, files } = suggestion;
  if (text.startsWith('/') && files.length === 0) return runCommand(options, user, channel, text);
  const mention = `@${slack.users.bot.name}`;
  const isAddressed = channel === slack.dm(user).id || text.includes(mention) || text.includes(slack.botUserId);
  const said = await slack.say({ user, channel, text: isAddressed ? text : `${mention} ${text}`, files });
  return { ...outcomeOf(said), ts: said.ts };
}

function openView({ workspace }: FakeSlack, user: User, id: string): View {
  const view = workspace.views.find((each) => each.id === id && each.user === user.id);
  if (!view) throw new Error('That form is no longer open.');
  return view;
}

/** A file field takes only uploaded bytes: the fake would read text there as a path on this machine. */
function formValues(view: View, form: PostedForm): FormValues {
  const values: FormValues = {};
  for (const { block_id = '', element } of view.blocks.filter((block) => block.type === 'input')) {
    const field = `field:${block_id}`;
    const texts = form.texts(field).map((text) => text.replaceAll('\r\n', '\n'));
    values[block_id] = element.type === 'file_input' ? form.uploads(field) : texts;
  }
  return values;
}

function outcomeOf(ack: Ack): Outcome {
  if (isAcknowledged(ack)) return {};
  return { warning: `The bot did not acknowledge that (${ack.status || ack.body}). Its log may say why.` };
}
