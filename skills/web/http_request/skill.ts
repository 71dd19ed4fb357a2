import { ALLOWED_PRIVATE_HOSTS } from 'skillhand/http';
import { defineSkill, file, z } from 'skillhand/skill';

const input = z.object({
  url: z.string().max(8192).describe('The full address.'),
  method: z.enum(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']).default('GET').describe('The HTTP method.'),
  headers: z.record(z.string(), z.string()).optional().describe('Request headers.'),
  body: z.string().max(1_000_000).optional().describe('The request body. JSON is labelled as such.'),
  files: z
    .array(file('A file to send.'))
    .max(100)
    .optional()
    .meta({ description: 'Files to upload.', 'x-attach-when': { method: ['POST', 'PUT', 'PATCH'], body: [null] } }),
  send_as: z
    .enum(['multipart', 'body'])
    .optional()
    .describe('How files go. Default: a PUT of one file is its body, and all else is a multipart form.'),
  file_field: z.string().min(1).optional().describe('The name of the form field for the files. Default: file.'),
  fields: z.record(z.string(), z.string()).optional().describe('The other fields of a multipart form.'),
  authorization: z.string().optional().describe('The Authorization header, for an API that needs one.'),
  encoding: z.string().optional().describe('Of the answer, such as gbk. Default: as stated, or detected.'),
});

const output = z.object({
  url: z.string().describe('The address after any redirects.'),
  status: z.int(),
  content_type: z.string(),
  location: z.string().optional().describe('Where the server says that the result is.'),
  text: z.string().optional().describe('The body, when it is text.'),
  json: z.unknown().optional().describe('The parsed body, when it is JSON.'),
  file: file('The body, when it is a download, is not text, or is too long for `text`.').optional(),
});

export type Input = z.output<typeof input>;
export type Output = z.output<typeof output>;

export default defineSkill({
  version: '1.0.0',
  display_name: 'HTTP request',
  description:
    'Sends one HTTP request and returns the answer. Use to call an API or webhook, upload files, or check an endpoint.',
  not_for: 'Reading an article or other web page as text.',
  keywords: [
    'http',
    'api',
    'endpoint',
    'webhook',
    'curl',
    'download',
    'upload',
    'health check',
    '接口',
    '请求',
    '调用',
    '下载',
    '上传',
  ],
  patterns: [
    String.raw`^(?<method>GET|HEAD|POST|PUT|PATCH|DELETE)\s+(?<url>https?://[^\s<>]+)(?:\s+(?<body>[{\[][\s\S]*))?$`,
    String.raw`^(?<method>POST|PUT) (?:this|these|it|them)(?: files?| zip)? to (?<url>https?://[^\s<>]+)$`,
    String.raw`^(?<method__POST>)upload (?:this|these|it|them|the attached)(?: files?| zip)? to (?<url>https?://[^\s<>]+)$`,
    String.raw`^(?<method__POST>)把?(?:这[个些份]?文件)?上传(?:这[个些份]?文件)?到\s*(?<url>https?://[^\s<>，。]+)$`,
    String.raw`^(?:curl|fetch|download|is)\s+(?<url>https?://[^\s<>]+)(?:\s+up\??)?$`,
    String.raw`^(?:请求|调用|下载)(?:接口)?\s*(?<url>https?://[^\s<>，。]+)$`,
  ],
  examples: [
    'GET https://api.example.com/status',
    'POST https://hooks.example.com/build {"branch": "main"}',
    'is https://example.com/health up?',
    'upload this file to https://files.example.com/inbox',
    '调用接口 https://api.example.com/status',
  ],
  runbook:
    'A status of 400 or more fails the step. A credential reads as sealed~…~: copy that whole into `headers` or `url`.',
  limits:
    'A body of 1,000,000 characters, an answer of 10 MB of text or a file of 200 MB, and 5 redirects, which only GET and HEAD follow.',
  input,
  output,
  aliases: { url: ['endpoint', 'address', 'link'], method: ['verb'], body: ['data', 'payload'] },
  destinations: ['url'],
  sensitive: ['authorization'],
  effect: 'irreversible',
  no_effect_when: { method: ['GET', 'HEAD'] },
  timeout_ms: 120_000,
  memory_mb: 256,
  max_files: 1,
  uses: { network: 'internet', env: [ALLOWED_PRIVATE_HOSTS] },
  packages: ['@exodus/bytes', 'html-encoding-sniffer', 'mime-types'],

  warm: () => import('./send-request.ts'),
  async run(request, call) {
    const { sendRequest } = await import('./send-request.ts');
    return sendRequest(request, call);
  },
});
