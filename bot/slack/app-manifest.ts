/** What the bot needs, and nothing more. `doctor` compares these with the token's. */
export const BOT_SCOPES = [
  'app_mentions:read',
  'channels:history',
  'channels:read',
  'chat:write',
  'commands',
  'files:read',
  'files:write',
  'groups:history',
  'groups:read',
  'im:history',
  'im:read',
  'im:write',
  'mpim:history',
  'mpim:read',
  'usergroups:read',
  'users:read',
  'users:read.email',
];

/** An app that lacks one of these works without what is named beside it. */
export const OPTIONAL_SCOPES = {
  'channels:manage': 'making public channels and inviting to them',
  'groups:write': 'making private channels and inviting to them',
  'reactions:write': 'the reaction that shows a request has been seen',
};

const AGENT_VIEW = {
  agent_description: 'Ask for real work in plain words. Changes wait for your approval, and each run has a receipt.',
  suggested_prompts: [
    { title: 'What can you do?', message: 'What can you do for me?' },
    { title: 'Catch me up', message: 'What did I miss in #general since yesterday?' },
    { title: 'Work on a file', message: 'I have a file for you. Ask me for it, and what to do with it.' },
    { title: 'My notes', message: 'What do you remember about me?' },
  ],
};

export const SHORTCUT = 'run_template';

export interface ManifestOptions {
  /** Where Slack sends everything. Without it, the app uses Socket Mode. */
  url?: string;
  /** Tells a second app in one workspace apart, in its name and its commands. */
  suffix?: string;
  /** Declares the app as an agent. */
  agentView?: boolean;
}

/** The manifest from which an operator creates the Slack app. */
export function appManifest({ url, suffix, agentView }: ManifestOptions): object {
  const ending = suffix ? `-${suffix}` : '';
  const command = (name: string, description: string, hint: string): object => ({
    command: `/${name}${ending}`,
    description,
    usage_hint: hint,
    should_escape: true,
    url,
  });
  return {
    display_information: {
      name: `Skillhand${ending}`,
      description: 'Ask for real work in plain words, and get a receipt for it.',
      background_color: '#1f3a5f',
    },
    features: {
      app_home: { home_tab_enabled: true, messages_tab_enabled: true, messages_tab_read_only_enabled: false },
      agent_view: agentView ? AGENT_VIEW : undefined,
      bot_user: { display_name: `skillhand${ending}`, always_online: true },
      shortcuts: [
        {
          name: 'Start a project',
          type: 'message',
          callback_id: SHORTCUT,
          description: 'Start a template on this message',
        },
      ],
      slash_commands: [
        command('project', 'Start and steer projects', 'run TEMPLATE name=value | list | status RUN | help'),
        command('skill', 'List, show and administer skills', 'list | show SKILL | help'),
      ],
    },
    oauth_config: {
      scopes: {
        bot: [...BOT_SCOPES, ...Object.keys(OPTIONAL_SCOPES), ...(agentView ? ['assistant:write'] : [])].sort(),
      },
    },
    settings: {
      event_subscriptions: {
        request_url: url,
        bot_events: [
          ...(agentView ? ['agent_session_stopped', 'app_context_changed'] : []),
          'app_home_opened',
          'app_mention',
          'message.channels',
          'message.groups',
          'message.im',
          'message.mpim',
        ],
      },
      interactivity: { is_enabled: true, request_url: url },
      socket_mode_enabled: url === undefined,
      org_deploy_enabled: false,
      token_rotation_enabled: false,
    },
  };
}
