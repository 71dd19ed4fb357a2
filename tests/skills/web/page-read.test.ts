import { encode } from 'iconv-lite';
import { runSkill } from 'skillhand/testing';
import { expect, test } from 'vitest';
import skill from '../../../skills/web/page_read/skill.ts';
import { serve } from '../../support/loopback-server.ts';

async function readPage(body: string | Buffer, type = 'text/html', status = 200, more = {}) {
  const server = await serve((_request, response) => response.writeHead(status, { 'content-type': type }).end(body));
  return runSkill(skill, { url: server.url, ...more }, { env: { ALLOWED_PRIVATE_HOSTS: server.host } });
}

test('a page gives its title and content, without scripts, menus or hidden text', async () => {
  const { data } = await readPage(`<html><head><title>Q&amp;A</title><style>p{}</style></head><body>
    <nav>Home</nav><h1>Refunds</h1><p>Within <a href="/x">30 days</a>.</p><script>track()</script><p hidden>no</p>
    <svg><title>icon</title></svg>
    <table><tr><th>Plan</th><th>Fee</th></tr><tr><td>Pro</td><td>5</td></tr></table><footer>Legal</footer>`);
  expect(data.title).toBe('Q&A');
  expect(data.text).toMatch(/^Refunds\s+Within 30 days\.\s+Plan +Fee\nPro +5$/);
});

test('raised digits stay apart from their number', async () => {
  expect((await readPage('<p>10<sup>3</sup> on the 1<sup>st</sup></p>')).data.text).toBe('10³ on the 1st');
});

test('a page with a main element gives only that', async () => {
  expect((await readPage('<div>Cookies?</div><main><p>News</p></main>')).data.text).toBe('News');
});

test('the encoding is taken from the header or from the page', async () => {
  const gbk = Buffer.from([0xc4, 0xe3, 0xba, 0xc3]);
  expect((await readPage(gbk, 'text/plain; charset=gb2312')).data.text).toBe('你好');
  expect((await readPage(Buffer.concat([Buffer.from('<meta charset="gbk"><p>'), gbk]))).data.text).toBe('你好');
  expect((await readPage('<p>你好')).data.text).toBe('你好');
});

test('no part of a long page is lost', async () => {
  const { data, read, message } = await readPage(`${'word '.repeat(30_000)}end`, 'text/plain');
  expect([data.text.length, message]).toEqual([100_000, expect.stringContaining('page.txt')]);
  expect(String(await read(data.file as never))).toMatch(/word end$/);
});

test('absurd nesting is cut with a mark', async () => {
  expect((await readPage(`<p>top</p>${'<div>'.repeat(20_000)}deep`)).data.text).toMatch(/^top\s+\[nested too deeply]$/);
});

test('what cannot be read says why', async () => {
  expect((await readPage('%PDF', 'application/pdf')).code).toBe(415);
  expect((await readPage('<div id="app"></div>')).message).toMatch(/JavaScript/);
  expect((await readPage('gone', 'text/html', 404)).code).toBe(404);
  expect((await readPage(Buffer.alloc(5_000_001))).code).toBe(413);
});

test('a private address is refused by default', async () => {
  const server = await serve((_request, response) => response.end('inside'));
  expect([(await runSkill(skill, { url: server.url })).code, server.received]).toEqual([403, []]);
});

test.each([
  ['The council voted on Monday to reopen the bridge, which had been closed since the spring floods. ', 'More stories'],
  ['市议会周一投票决定重新开放大桥，该桥自春季洪水以来一直关闭，居民只能绕行。', '更多新闻'],
])('an article comes without the page around it: %s', async (sentence, more) => {
  const page = `<html><head><title>Bridge</title></head><body><div class="top-menu"><a href="/">Home</a></div>
    <div id="cookie-banner"><p>We use cookies to improve your experience.</p></div>
    <div class="post"><p>${sentence.repeat(2)}</p><p>${sentence.repeat(2)}</p>
    <table><tr><th>Lane</th><th>Opens</th></tr><tr><td>North</td><td>May</td></tr></table></div>
    <div class="sidebar"><h3>${more}</h3><a href="/a">Ten best beaches</a></div>
    <div class="comments"><p>First! What a great piece, thank you.</p></div></body></html>`;
  const { text } = (await readPage(page)).data;
  expect(text).toContain(sentence.repeat(2).trim());
  expect(text).toMatch(/North +May$/);
  expect(text).not.toMatch(new RegExp(`Home|cookies|${more}|beaches|First!`));
  expect((await readPage(page, 'text/html', 200, { whole_page: true })).data.text).toContain('Ten best beaches');
});

test('a page that states no encoding is read like a file, with the guess named, and encoding overrules either', async () => {
  const russian = 'Завтра нужно позвонить в банк и отправить отчёт в Москву.';
  const bytes = encode(russian, 'cp1251');
  expect(await readPage(bytes, 'text/plain')).toMatchObject({
    message: expect.stringMatching(/as windows-1251; if letters look wrong, set encoding/i),
    data: { text: russian },
  });
  expect((await readPage(bytes, 'text/plain; charset=utf-8', 200, { encoding: 'cp1251' })).data.text).toBe(russian);
});
