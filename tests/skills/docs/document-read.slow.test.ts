import { attachFile, runSkill } from 'skillhand/testing';
import { expect, test } from 'vitest';
import skill from '../../../skills/docs/document_read/skill.ts';

test('a skewed, stamped scan among typed pages is read by OCR with its table, and the reply says which page', async () => {
  const document = attachFile(new URL('fixtures/partly-scanned.pdf', import.meta.url));
  const { message, data } = await runSkill(skill, { document });
  expect(message).toBe('Read 2 pages of partly-scanned.pdf. Read page 2 by OCR, so check names and figures.');
  expect(data.text).toMatch(/^Please find the invoice enclosed\.\s+Invoice for the spring workshop/);
  expect(data.text).toContain('| Room hire | 12 | 480 EUR |\n| Catering | 30 | 950 EUR |');
});
