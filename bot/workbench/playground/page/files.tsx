import type { JSX } from 'preact';
import type { SlackFile } from '../../fake-slack/model.ts';
import { isPicture } from '../pictures.ts';
import { Dialog } from './dialog.tsx';
import { sizeOf } from './format.ts';
import { Icon } from './icons.tsx';
import { fileUrl } from './server.ts';
import { useSession } from './session.ts';

export function Files({ files }: { files: SlackFile[] }): JSX.Element {
  return (
    <div class="files" data-many={files.filter(isPicture).length > 1}>
      {files.map((file) =>
        isPicture(file) ? <Picture key={file.id} file={file} /> : <FileCard key={file.id} file={file} />,
      )}
    </div>
  );
}

function Picture({ file }: { file: SlackFile }): JSX.Element {
  const { show } = useSession();
  return (
    <button type="button" class="picture" title={`Enlarge ${file.name}`} onClick={() => show({ picture: file })}>
      <img src={fileUrl(file)} alt={file.title} />
    </button>
  );
}

function FileCard({ file }: { file: SlackFile }): JSX.Element {
  return (
    <a class="file" href={fileUrl(file)} download={file.name} aria-label={`Download ${file.name}`}>
      <span class="file-type" data-type={file.filetype}>
        {file.filetype.slice(0, 4)}
      </span>
      <span class="file-name">
        <b>{file.name}</b>
        <small>{sizeOf(file.size)}</small>
      </span>
      <Icon name="download" />
    </a>
  );
}

export function PictureViewer({ file }: { file: SlackFile }): JSX.Element {
  const { show } = useSession();
  return (
    <Dialog title={file.title} class="viewer" onClose={() => show({ picture: undefined })}>
      <img src={fileUrl(file)} alt={file.title} />
      <footer>
        <FileCard file={file} />
      </footer>
    </Dialog>
  );
}
