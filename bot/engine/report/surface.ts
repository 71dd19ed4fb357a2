import { WordedError } from '../../errors.ts';
import type { FileRef } from '../../skill-api/protocol.ts';
import type { Posted } from '../record/events.ts';
import type { Notice } from '../record/notices.ts';
import type { RemoteFile } from '../record/request.ts';
import type { Run } from '../record/run.ts';

/** A fault that trying again will not mend. Its message is shown to the requester. */
export class PermanentError extends WordedError {
  override readonly name = 'PermanentError';
}

/** Where runs meet people. Any error but a `PermanentError` is tried again. A `BusyError` means that no message was sent. */
export interface Surface {
  /** Copies an attachment into the run's files. */
  download(run: string, file: RemoteFile): Promise<FileRef>;
  /** With `maybeSent`, an earlier attempt may have landed, so look before sending again. */
  deliver(run: Run, notice: Notice, maybeSent: boolean): Promise<Posted>;
  /**
   * Brings the receipt up to date. It is not journalled, as the final receipt makes up for any that is lost. False
   * if it was left out to spare the rate limit, which is rarer for one that `lasts` because the run is about to wait long.
   */
  refresh(run: Run, lasts: boolean): Promise<boolean>;
}
