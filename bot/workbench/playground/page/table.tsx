import type { ComponentChildren, JSX } from 'preact';

interface Props {
  /** The first row is the heading. */
  rows: ComponentChildren[][];
  alignments: (string | null | undefined)[];
}

export function Table({ rows: [head = [], ...body], alignments }: Props): JSX.Element {
  const cells = (Cell: 'th' | 'td', row: ComponentChildren[]): JSX.Element[] =>
    row.map((content, column) => (
      <Cell key={column} data-align={alignments[column]}>
        {content}
      </Cell>
    ));
  return (
    <div class="table">
      <table>
        <thead>
          <tr>{cells('th', head)}</tr>
        </thead>
        <tbody>
          {body.map((row, index) => (
            <tr key={index}>{cells('td', row)}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
