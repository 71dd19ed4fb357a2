import type { Suggestion } from './options.ts';

/** Each is offered if the skill or template that it `shows` is on. Files are named within `samples/`. */
export const SUGGESTIONS: (Suggestion & { shows?: string })[] = [
  { label: 'Chart a sales table', text: 'chart revenue by region', files: ['sales.csv'], shows: 'data.data_chart' },
  { label: 'Get to know a table', text: 'summarise this csv', files: ['sales.csv'], shows: 'data.data_stats' },
  {
    label: 'Resize some photos',
    text: 'resize these to 400 wide as webp',
    files: ['photo-hills.jpg', 'photo-sunset.jpg'],
    shows: 'images.image_batch_process',
  },
  {
    label: 'Run a data analysis project',
    text: '/project run data_analysis_report',
    files: ['sales.csv'],
    shows: 'project.data_analysis_report',
  },
  {
    label: 'Write the weekly report',
    text: '/project run weekly_report since=2026-12-14',
    files: [
      'notes.md',
      'screenshot-dashboard.png',
      'screenshot-deploy.png',
      'screenshot-support.png',
      'project.bundle',
    ],
    shows: 'project.weekly_report',
  },
  {
    label: 'Declare an incident',
    text: '/project run incident service=checkout summary="Card payments fail" answer_within=30s',
    files: [],
    shows: 'project.incident',
  },
  {
    label: 'Ask for temporary access',
    text: '/project run temporary_access role=db-admin reason="The orders table is locked" minutes=1',
    files: [],
    shows: 'project.temporary_access',
  },
  { label: 'See what it can do', text: 'what can you do?', files: [] },
];
