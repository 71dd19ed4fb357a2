import { strToU8, unzipSync, zipSync } from 'fflate';
import iconv from 'iconv-lite';
import sharp from 'sharp';
import { attach, attachFile, runSkill } from 'skillhand/testing';
import { describe, expect, it } from 'vitest';
import skill from '../../../skills/images/image_batch_process/skill.ts';

const picture = (width: number, height: number, background = '#c33') =>
  sharp({ create: { width, height, channels: 4, background } });
const png = await picture(400, 200).png().toBuffer();
const zip = (entries: Record<string, Uint8Array>) => attach('photos.zip', zipSync(entries));

/** A zip whose directory claims another size for its only entry. */
function zipClaiming(size: number, content: Uint8Array) {
  const bytes = Buffer.from(zipSync({ 'a.png': content }));
  bytes.writeUInt32LE(size, bytes.lastIndexOf('PK\x01\x02') + 24);
  return attach('photos.zip', bytes);
}

describe('image_batch_process', () => {
  it('resizes and converts, keeping proportions and never enlarging', async () => {
    const images = [attach('a.png', png), attach('a.jpg', await picture(50, 50).jpeg().toBuffer())];
    const { data, read, message } = await runSkill(skill, { images, width: 100, format: 'webp' });
    expect(message).toContain('not enlarged: a.jpg. enlarge=true');
    expect(data.files.map((file) => file.name)).toEqual(['a.webp', 'a-2.webp']);
    expect(await sharp(await read(data.files[0])).metadata()).toMatchObject({ format: 'webp', width: 100, height: 50 });
    expect(await sharp(await read(data.files[1])).metadata()).toMatchObject({ width: 50, height: 50 });
  });

  it.each([
    ['gbk', ['产品照片', '会议']],
    ['cp437', ['Zürich', 'café']],
  ])('reads the names in a zip that Windows wrote in %s', async (codePage, names) => {
    const raw = names.map((name) => iconv.encode(name, codePage).toString('latin1'));
    // fflate writes only UTF-8, so each name takes the place of ASCII of its length.
    const standIns = raw.map((name, at) => 'XY'[at].repeat(name.length));
    let bytes = Buffer.from(zipSync(Object.fromEntries(standIns.map((name) => [`${name}.png`, png])))).toString(
      'latin1',
    );
    for (const [at, name] of raw.entries()) bytes = bytes.replaceAll(`${standIns[at]}.png`, `${name}.png`);

    const { data, message } = await runSkill(skill, {
      images: [attach('a.zip', Buffer.from(bytes, 'latin1'))],
      format: 'webp',
    });
    expect(data.files.map((file) => file.name)).toEqual(names.map((name) => `${name}.webp`));
    expect(message).toContain('Read the names in a.zip as');
  });

  it.each([{}, { width: 400 }, { width: 5000 }])(
    'makes no image larger with %j, and gives both sizes',
    async (size) => {
      const worn = await sharp('samples/photo-sunset.jpg').jpeg({ quality: 30, mozjpeg: true }).toBuffer();
      const samples = ['screenshot-deploy.png', 'screenshot-support.png', 'photo-hills.jpg'];
      const images = [...samples.map((name) => attachFile(`samples/${name}`)), attach('worn.jpg', worn)];
      const { data, message } = await runSkill(skill, { images, ...size });
      for (const [at, image] of images.entries()) expect(data.files[at].size).toBeLessThanOrEqual(image.size);
      expect(data.processed.map((image) => image.source_bytes)).toEqual(images.map((image) => image.size));
      if (size.width === 400) expect(data.processed.map(({ width }) => width)).toEqual([400, 400, 400, 400]);
      const kB = (files: { size: number }[]) => (files.reduce((sum, file) => sum + file.size, 0) / 1000).toFixed(1);
      expect(message).toContain(`${kB(images)} kB before, ${kB(data.files)} kB after`);
    },
  );

  it.each(['png', 'webp'] as const)('makes a drawing of two colours no larger by scaling it, as %s', async (format) => {
    const flat = sharp('samples/screenshot-support.png').threshold();
    const bytes = await flat.toFormat(format, { palette: true, colours: 2, lossless: true }).toBuffer();
    const { data } = await runSkill(skill, { images: [attach(`a.${format}`, bytes)], width: 400 });
    expect([data.processed[0].width, data.files[0].size <= bytes.length]).toEqual([400, true]);
  });

  it('compresses a photo that was saved as PNG, and returns one zip on request', async () => {
    const photo = await sharp('samples/photo-sunset.jpg').resize(300).png({ compressionLevel: 9 }).toBuffer();
    const { data, read } = await runSkill(skill, { images: [zip({ 'trip/a.png': photo })], zip: true });
    expect(unzipSync(await read(data.files[0]))['trip/a.png'].length).toBeLessThan(0.8 * photo.length);
  });

  it('says when the format that was asked for made a file larger', async () => {
    const { message } = await runSkill(skill, { images: [attachFile('samples/photo-hills.jpg')], format: 'png' });
    expect(message).toMatch(/% larger\. Larger in the format.*photo-hills.jpg/);
  });

  it('keeps a photo upright and drops its metadata', async () => {
    const { data, read } = await runSkill(skill, { images: [attachFile('samples/photo-hills.jpg')], width: 100 });
    const result = sharp(await read(data.files[0]));
    expect(await result.metadata()).toMatchObject({ format: 'jpeg', width: 100, height: 150 });
    expect((await result.metadata()).exif).toBeUndefined();
    const grey = await result.greyscale().raw().toBuffer();
    expect(grey[0]).toBeGreaterThan(grey[grey.length - 1] + 40);
  });

  it('turns transparency white in a JPEG', async () => {
    const images = [attach('clear.png', await picture(8, 8, '#0000').png().toBuffer())];
    const { data, read } = await runSkill(skill, { images, format: 'jpg' });
    expect(
      (
        await sharp(await read(data.files[0]))
          .raw()
          .toBuffer()
      )[0],
    ).toBe(255);
  });

  it('keeps an animation where the format can, and says so where it cannot', async () => {
    const frames = await Promise.all(['red', 'blue'].map((colour) => picture(20, 20, colour).png().toBuffer()));
    const images = [
      attach(
        'a.gif',
        await sharp(frames, { join: { animated: true } })
          .gif()
          .toBuffer(),
      ),
    ];
    const moving = await runSkill(skill, { images, width: 10, format: 'webp' });
    expect(await sharp(await moving.read(moving.data.files[0])).metadata()).toMatchObject({ pages: 2, width: 10 });
    expect((await runSkill(skill, { images, format: 'png' })).message).toContain('Kept the first of 2 frames');
  });

  it('names each failure and finishes the rest', async () => {
    const entries = {
      'ok.png': png,
      'cut.png': png.subarray(0, 120),
      'a.txt': strToU8('hi'),
      '__MACOSX/._ok.png': png,
    };
    const { message, data } = await runSkill(skill, { images: [zip(entries)], width: 10 });
    expect(message).toContain('1 of 3 images');
    expect(data.problems.map(({ source }) => source)).toEqual(['cut.png', 'a.txt']);
  });

  it('returns many results as one zip with their folders', async () => {
    const entries = Object.fromEntries(Array.from({ length: 11 }, (_, index) => [`相册/${index}.png`, png]));
    const { data, read } = await runSkill(skill, { images: [zip(entries)], width: 10 });
    expect(data.files).toHaveLength(1);
    expect(Object.keys(unzipSync(await read(data.files[0])))).toEqual(Object.keys(entries));
  });

  it.each([
    ['a path above the root', zip({ '../a.png': png }), 400, 'outside its own folder'],
    ['an absolute path', zip({ '/a.png': png }), 400, 'outside its own folder'],
    ['a zip that expands past the limit', zipClaiming(2 ** 30, png), 413, 'expand to 1024 MB'],
    ['an entry larger than it claims', zipClaiming(10, new Uint8Array(1e6)), 400, 'damaged'],
    ['a damaged zip', attach('photos.zip', 'nope'), 400, 'is not a zip'],
    ['an empty zip', zip({}), 400, 'empty'],
    ['an empty file', attach('a.png', ''), 400, 'empty'],
  ])('refuses %s', async (_title, file, code, words) => {
    expect(await runSkill(skill, { images: [file] })).toMatchObject({ code, message: expect.stringContaining(words) });
  });
});
