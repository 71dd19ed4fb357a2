import type { Rendered } from './blocks.ts';

/** Slack refuses a message with two tables, and one in Markdown counts. A result's stays, and the rest become code. */
export async function withOneTable(message: Rendered): Promise<Rendered> {
  if (!message.blocks.some((block) => block.type === 'markdown' && block.text.includes('|'))) return message;
  const { marked } = await import('marked');
  let tables = message.blocks.filter(({ type }) => type === 'table').length;
  const blocks = message.blocks.map((block) => {
    if (block.type !== 'markdown') return block;
    const parts = marked.lexer(block.text).map((part) => {
      const before = tables;
      marked.walkTokens([part], ({ type }) => {
        if (type === 'table') tables += 1;
      });
      return tables > before && tables > 1 ? fenced(part.raw) : part.raw;
    });
    return { ...block, text: parts.join('') };
  });
  return { ...message, blocks };
}

function fenced(markdown: string): string {
  return `\n\`\`\`\n${markdown.trim().replaceAll('```', '`\u200b`\u200b`')}\n\`\`\`\n`;
}
