/** Lets concurrent writes share a sync: those that arrive while one batch is being written form the next. */
export function groupCommit<T>(writeBatch: (batch: T[]) => Promise<void>): (write: T) => Promise<void> {
  let gathering: T[] = [];
  let lastBatch = Promise.resolve();

  function flush(): Promise<void> {
    const batch = gathering;
    gathering = [];
    return writeBatch(batch);
  }

  return (write) => {
    gathering.push(write);
    if (gathering.length === 1) lastBatch = lastBatch.then(flush, flush);
    return lastBatch;
  };
}
