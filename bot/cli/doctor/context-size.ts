import { messageOf } from '../../errors.ts';
import { type Model, ModelError } from '../../planner/model/model.ts';
import { type CheckResult, failed, note, ok } from './examination.ts';
import { checkModel, findsTicket, TICKET, TOOL } from './models.ts';

/** A longer trial would cost more than it tells. */
const MOST_TOKENS = 120_000;
/** One token for every tokenizer, which the bot's own estimate takes for a little more. */
const FILLER = ' the';
const SMALLER = [65_536, 32_768, 16_384, 8_192, 4_096, 2_048];

/** A model that cannot call a tool at all is not worth a long prompt. */
export async function examineModel(model: Model | undefined): Promise<CheckResult[]> {
  const calling = await checkModel(model);
  return model && calling.status === 'ok' ? [calling, await checkContext(model)] : [calling];
}

/**
 * Sends a prompt that nearly fills the context, and shorter ones until one is read whole. The ticket's number comes
 * first, in a message of its own, since a server that cuts without a word drops the oldest.
 */
async function checkContext(model: Model): Promise<CheckResult> {
  const most = Math.min(model.promptTokens, MOST_TOKENS);
  try {
    if (await readsWhole(model, most))
      return ok(
        `${model.name} read a prompt of about ${format(most)} tokens whole. Your host charges for it, and \`usage\` does not count it.`,
      );
    for (const context of SMALLER.filter((it) => it * 0.75 < most)) {
      if (!(await readsWhole(model, context * 0.75))) continue;
      const fix = `Set SKILLHAND_MODEL_CONTEXT_TOKENS=${context}, or raise the context in its server.`;
      return failed(`${model.name} has a smaller context than the bot assumes. ${fix}`);
    }
    return failed(`${model.name} lost the start of even a short prompt. Raise the context in its server.`);
  } catch (error) {
    return note(`The size of the context was not checked, because ${messageOf(error)}.`);
  }
}

async function readsWhole(model: Model, tokens: number): Promise<boolean> {
  const padding = FILLER.repeat(((tokens - 200) * 3.5) / FILLER.length);
  try {
    const { calls } = await model.complete({
      system: 'Answer by calling a tool.',
      messages: [
        { role: 'user', text: `My ticket is ${TICKET}.` },
        { role: 'assistant', text: 'Noted.' },
        { role: 'user', text: `Ignore this padding:${padding}\n\nLook up my ticket.` },
      ],
      tools: [TOOL],
    });
    return calls.some(findsTicket);
  } catch (error) {
    if (error instanceof ModelError && error.tooLong) return false;
    throw error;
  }
}

function format(tokens: number): string {
  return (Math.round(tokens / 1000) * 1000).toLocaleString('en');
}
