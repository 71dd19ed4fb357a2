import pdfmake from 'pdfmake';

const TOPICS = [
  'Services',
  'Fees',
  'Delivery',
  'Support',
  'Security',
  'Records',
  'Staff',
  'Changes',
  'Insurance',
  'Audits',
];
const filler = (page: number, clause: number) =>
  `${page}.${clause} The Supplier shall perform its duties under this section with reasonable skill and care, keep ` +
  'written records of the work, and make them available to the Customer on reasonable request. Nothing in this clause ' +
  'limits any other right or remedy that either party has under this agreement or under the applicable law.';

const TERMS: Record<number, string> = {
  3: 'Invoices are payable within 45 days of receipt.',
  12: 'The total liability of the Supplier is capped at EUR 250,000.',
  18: 'Either party may end this agreement by giving 75 days of written notice.',
  20: 'This agreement renews by itself each year on 1 April.',
};

/** A 20-page agreement of about 55,000 characters, whose four real terms lie on pages 3, 12, 18 and 20. */
export async function contractPdf(): Promise<{ name: string; content: Buffer }> {
  const font = 'Helvetica';
  pdfmake.setFonts({ [font]: { normal: font, bold: font, italics: font, bolditalics: font } });
  pdfmake.setUrlAccessPolicy(() => false);
  pdfmake.setLocalAccessPolicy((path) => path === font);
  const content = Array.from({ length: 20 }, (_, index) => {
    const page = index + 1;
    const clauses = Array.from({ length: 9 }, (_, clause) => filler(page, clause + 1));
    const stack = [`Section ${page}: ${TOPICS[index % TOPICS.length]}`, ...clauses, TERMS[page] ?? ''];
    return { stack, pageBreak: page > 1 ? 'before' : undefined };
  });
  return { name: 'agreement.pdf', content: await pdfmake.createPdf({ content, defaultStyle: { font } }).getBuffer() };
}
