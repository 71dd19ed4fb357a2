/** What a task can do and see: people speak in a channel of its own, and the requester approves whatever is asked. */
import assert from 'node:assert/strict';
import { runIdOf } from '../../../bot/engine/record/request.ts';
import { type Message, textOf } from '../../../bot/workbench/fake-slack/index.ts';
import type { Saying } from '../../../bot/workbench/fake-slack/speaking.ts';
import type { Company } from './company.ts';

export type Scene = ReturnType<typeof sceneFor>;
export type Task = (scene: Scene) => Promise<void>;

interface Asking extends Saying {
  /** What the requester says if the bot asks something. Without it, a question fails the task. */
  reply?: string;
}

export function sceneFor({ slack, systems }: Company, name: string, patienceMs: number) {
  const channel = slack.addChannel({ name: `t-${name}` }).id;
  const places = new Set([channel]);
  const tally = { approvals: 0, questions: 0 };
  const keyOf = ({ metadata }: Message) => String(metadata?.event_payload.key);
  const byBot = (where: string) => slack.messages(where).filter(({ user }) => user === slack.botUserId);

  /** Returns the answer's words, without the run's id or any table. */
  async function ask(user: string, text: string, { reply, ...saying }: Asking = {}) {
    const asked = await slack.say({ channel, user, ...saying, text: `@skillhand ${text}` });
    const [run, threadTs] = [runIdOf(asked.channel, asked.ts), saying.threadTs ?? asked.ts];
    places.add(asked.channel);
    const seen = new Set<string>();
    const isNews = (it: Message) =>
      it.metadata?.event_payload.run === run && /^(answer|prompt)/.test(keyOf(it)) && !seen.has(it.ts);
    for (let mayReply = reply !== undefined; ; ) {
      const message = await slack.waitFor(() => byBot(asked.channel).find(isNews), { timeoutMs: patienceMs });
      seen.add(message.ts);
      if (keyOf(message).startsWith('answer')) {
        const receipt = byBot(asked.channel).find(
          (it) => it.metadata?.event_payload.run === run && keyOf(it) === 'receipt',
        );
        assert.doesNotMatch(
          receipt ? textOf(receipt) : '',
          /^:(x|warning|no_entry_sign):/,
          `It ended badly: ${textOf(message)}`,
        );
        const blocks = message.blocks.filter(({ type }) => type === 'markdown' || type === 'section');
        const files = byBot(asked.channel).flatMap((it) =>
          it.thread_ts === threadTs && it.ts > asked.ts ? (it.files ?? []) : [],
        );
        return {
          text: textOf({ blocks }),
          threadTs,
          files: files.map((file) => ({ ...file, bytes: slack.bytes(file) })),
        };
      }
      if (JSON.stringify(message.blocks).includes('"action_id":"approve"')) {
        tally.approvals += 1;
        await slack.click({ message, user, actionId: 'approve' });
        continue;
      }
      assert(mayReply, `It asked what it could have known: ${textOf(message)}`);
      mayReply = false;
      tally.questions += 1;
      await slack.say({ channel: asked.channel, user, threadTs, text: reply });
    }
  }

  /** Messages that are not put to the bot. The first starts a thread, whose timestamp is returned. */
  async function thread(...messages: [user: string, text: string, more?: Saying][]) {
    let threadTs: string | undefined;
    for (const [user, text, more] of messages) {
      const { ts } = await slack.say({ channel, user, text, threadTs, ...more });
      threadTs ??= ts;
    }
    return threadTs;
  }

  /** Asserts that the company's systems got exactly these changes, in any order, and returns them in that given. */
  function changed(...expected: [skill: string, input: Record<string, unknown>][]) {
    const left = systems.writes.filter((write) => places.has(write.channel));
    const shown = JSON.stringify(left);
    const fits = (value: unknown, wanted: unknown) =>
      wanted instanceof RegExp ? wanted.test(String(value)) : value === wanted;
    const found = expected.map(([skill, input]) => {
      const at = left.findIndex(
        (it) => it.skill === skill && Object.keys(input).every((key) => fits(it.input[key], input[key])),
      );
      assert(at >= 0, `No ${skill} with ${Object.entries(input).join('; ')} among ${shown}`);
      return left.splice(at, 1)[0];
    });
    assert.deepEqual(left, [], `It also changed ${JSON.stringify(left)}`);
    return found;
  }

  /** Asserts that the bot posted a message that matches all of these in a channel, or to `@person`. */
  function posted(where: string, ...patterns: RegExp[]) {
    const all = byBot(where.startsWith('@') ? slack.dm(where.slice(1)).id : where);
    const message = all.find(
      (it) => !it.metadata?.event_payload.key && patterns.every((pattern) => pattern.test(textOf(it))),
    );
    assert(message, `Nothing in ${where} matches ${patterns.join(' and ')}: ${JSON.stringify(all.map(textOf))}`);
    return { ...message, attached: all.flatMap((it) => (it.thread_ts === message.ts ? (it.files ?? []) : [])) };
  }

  return {
    slack,
    channel,
    tally,
    ask,
    thread,
    changed,
    posted,
    page: (path: string) => `${systems.url}/pages/${path}`,
  };
}
