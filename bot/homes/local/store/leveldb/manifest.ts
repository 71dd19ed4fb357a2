import { Cursor } from './coding.ts';

/** The files that make up a store. */
export interface Manifest {
  /** This log and all later ones hold writes that are in no table yet. Zero while the store is being created. */
  firstLog: number;
  /** Each table's size, by `LEVEL/NUMBER`. */
  tables: Map<string, { number: number; size: number }>;
}

const TAG = { comparator: 1, log: 2, compactionPoint: 5, removedTable: 6, addedTable: 7 };

/** Plays a manifest's edits. Undefined if they stop before they have named a log. */
export function foldManifest(edits: Buffer[]): Manifest | undefined {
  const tables: Manifest['tables'] = new Map();
  let firstLog: number | undefined;
  for (const edit of edits.map((bytes) => new Cursor(bytes))) {
    const skipText = (): Buffer => edit.take(edit.varint());
    while (!edit.isDone) {
      const [tag, value] = [edit.varint(), edit.varint()];
      if (tag === TAG.comparator) edit.take(value);
      else if (tag === TAG.log) firstLog = value;
      else if (tag === TAG.compactionPoint) skipText();
      else if (tag === TAG.removedTable) tables.delete(`${value}/${edit.varint()}`);
      else if (tag === TAG.addedTable) {
        const [number, size] = [edit.varint(), edit.varint(), skipText(), skipText()];
        tables.set(`${value}/${number}`, { number, size });
      }
    }
  }
  return firstLog === undefined ? undefined : { firstLog, tables };
}
