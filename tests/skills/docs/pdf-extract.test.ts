import { attach, attachFile, runSkill } from 'skillhand/testing';
import { describe, expect, it } from 'vitest';
import skill from '../../../skills/docs/pdf_extract/skill.ts';

const fixture = (name: string) => attachFile(new URL(`fixtures/${name}`, import.meta.url));

describe('pdf_extract', () => {
  it('reads English, and Chinese in a font that is not embedded, and names a scanned page', async () => {
    const { message, data } = await runSkill(skill, { pdf: fixture('handbook.pdf') });
    expect(data).toEqual({
      text: 'Team handbook\nRefunds take five working days.\n\n差旅报销需要在三十天内提交发票。',
      pages: 3,
      pages_without_text: [2],
    });
    expect(message).toContain('No text was found on page 2');
  });

  it("gives a form's values", async () => {
    expect((await runSkill(skill, { pdf: fixture('form.pdf') })).data.text).toMatch(/^Name: Ada\nCountry: Germany\n/);
  });

  it('keeps the stroke through struck-out text', async () => {
    const { data } = await runSkill(skill, { pdf: fixture('struck-chromium.pdf') });
    expect(data.text).toContain('within 3\u03360\u0336 14 days');
  });

  it('reads only the pages asked for', async () => {
    const { data } = await runSkill(skill, { pdf: fixture('handbook.pdf'), first_page: 3, last_page: 9 });
    expect(data.text).toBe('差旅报销需要在三十天内提交发票。');
  });

  it.each([
    [{ pdf: fixture('scanned.pdf') }, 422, 'probably scanned'],
    [{ pdf: fixture('locked.pdf') }, 422, 'locked with a password'],
    [{ pdf: attach('a.pdf', 'words') }, 400, 'not a PDF'],
    [{ pdf: attach('a.pdf', '') }, 400, 'not a PDF'],
    [{ pdf: fixture('handbook.pdf'), first_page: 4 }, 400, 'from page 1 to 3'],
    [{ pdf: { ...attach('a.pdf', ''), size: 2 ** 30 } }, 413, 'over the limit'],
  ])('says why it cannot read case %#', async (input, code, words) => {
    expect(await runSkill(skill, input)).toMatchObject({ code, message: expect.stringContaining(words) });
  });
});
