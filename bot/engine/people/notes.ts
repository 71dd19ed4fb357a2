/**
 * What people have asked the bot to remember, in the state table:
 *
 *   notes#USER   notes   all of that person's, oldest first
 */
import type { StateStore } from '../../store/state/state-store.ts';

export interface Note {
  id: string;
  text: string;
  /** Where it was made. */
  channel: string;
  at: number;
}

export async function notesOf(state: StateStore, user: string): Promise<Note[]> {
  return (await state.get<Note[]>(`notes#${user}`, 'notes')) ?? [];
}

/** `change` may run several times, so it must be pure. */
export async function changeNotes(state: StateStore, user: string, change: (notes: Note[]) => Note[]): Promise<void> {
  await state.update<Note[]>(`notes#${user}`, 'notes', (notes = []) => {
    const changed = change(notes);
    return changed.length > 0 ? changed : undefined;
  });
}

/** A note is used where it was made, and in its owner's direct messages. */
export function usableIn(channel: string, notes: Note[]): Note[] {
  return notes.filter((note) => channel.startsWith('D') || note.channel === channel);
}
