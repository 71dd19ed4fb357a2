import type { JSX } from 'preact';
import type { Block, BlockOf, ImageElement } from '../../fake-slack/block-kit.ts';
import { ControlView, type Surface } from './controls.tsx';
import { InputBlock } from './fields.tsx';
import { Markdown } from './markdown.tsx';
import { Link, Text } from './mrkdwn.tsx';
import { RichText } from './rich-text.tsx';
import { fileUrl } from './server.ts';
import { Table } from './table.tsx';

interface Props {
  blocks: Block[];
  surface: Surface;
  /** By block id. */
  errors?: Record<string, string>;
}

export function Blocks({ blocks, surface, errors }: Props): JSX.Element {
  return (
    <div class="blocks">
      {blocks.map((block, index) =>
        block.type === 'input' ? (
          <InputBlock key={block.block_id} block={block} error={errors?.[block.block_id ?? '']} />
        ) : (
          <BlockView key={index} block={block} surface={{ ...surface, blockId: block.block_id }} />
        ),
      )}
    </div>
  );
}

function BlockView({ block, surface }: { block: Exclude<Block, { type: 'input' }>; surface: Surface }): JSX.Element {
  switch (block.type) {
    case 'section':
      return <Section block={block} surface={surface} />;
    case 'header':
      return (
        <h3>
          <Text of={block.text} />
        </h3>
      );
    case 'divider':
      return <hr />;
    case 'context':
      return (
        <div class="context">
          {block.elements.map((part, index) =>
            part.type === 'image' ? <Image key={index} image={part} /> : <Text key={index} of={part} />,
          )}
        </div>
      );
    case 'actions':
      return (
        <div class="actions">
          {block.elements.map((control) => (
            <ControlView key={control.action_id} control={control} surface={surface} />
          ))}
        </div>
      );
    case 'image':
      return <Image image={block} />;
    case 'markdown':
      return <Markdown text={block.text} />;
    case 'rich_text':
      return <RichText node={block} />;
    case 'table':
      return <TableBlock block={block} />;
  }
}

function Section({ block, surface }: { block: BlockOf<'section'>; surface: Surface }): JSX.Element {
  const { text, fields, accessory } = block;
  return (
    <div class="section">
      <div class="blocks">
        {text && <Text of={text} />}
        {fields && (
          <div class="section-fields">
            {fields.map((field, index) => (
              <Text key={index} of={field} />
            ))}
          </div>
        )}
      </div>
      {accessory &&
        (accessory.type === 'image' ? (
          <Image image={accessory} />
        ) : (
          <ControlView control={accessory} surface={surface} />
        ))}
    </div>
  );
}

/** The page loads nothing from elsewhere, so an outside image is shown as a link. */
function Image({ image }: { image: ImageElement }): JSX.Element {
  const id = image.slack_file?.id ?? image.slack_file?.url?.match(/F[0-9A-F]{10}/)?.[0];
  if (id) return <img class="block-image" src={fileUrl({ id })} alt={image.alt_text} />;
  return <Link url={image.image_url ?? ''}>Image: {image.alt_text}</Link>;
}

function TableBlock({ block }: { block: BlockOf<'table'> }): JSX.Element {
  const rows = block.rows.map((row) => row.map((cell, column) => <RichText key={column} node={cell} />));
  return <Table rows={rows} alignments={block.column_settings?.map((setting) => setting?.align) ?? []} />;
}
