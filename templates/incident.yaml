# To use it, give your bot the skill oncall.lookup, which takes a service and gives two Slack user ids.
template: incident
description: Opens an incident channel, pages whoever is on call, escalates if they do not answer, and keeps one thread of updates. 发起故障响应。
not_for: Finding out what is wrong, which alert_triage does.
keywords: [declare an incident, open an incident, page on-call, outage, 故障响应, 呼叫值班]
patterns:
  - '^(?:declare|open) an incident (?:for|on) (?<service>[\w-]+): (?<summary>.+)$'
examples:
  - "declare an incident for checkout: card payments fail"

parameters:
  - { name: service, required: true, max: 40, description: The service that is affected. }
  - { name: summary, required: true, max: 200, description: "What is wrong, in one line." }
  - { name: severity, enum: [SEV1, SEV2, SEV3], default: SEV2 }
  - { name: answer_within, default: 5m, description: "How long each person on call has, such as 5m." }

steps:
  - name: on_call
    skill: oncall.lookup
    input: { service: "{{ service }}" }
    max_retries: 2

  # Each `preapproved` step is covered by the first confirmation, so that nobody has to keep clicking.
  - name: channel
    skill: slack.create_channel@^1
    preapproved: true
    input:
      name: "inc-{{ run.date }}-{{ service }}-{{ run.id | slice: 1, 4 }}"
      topic: "{{ severity }}: {{ summary }}"
      invite: ["{{ steps.on_call.output.primary }}", "{{ steps.on_call.output.secondary }}"]

  - name: announce
    skill: slack.send_notification@^1
    preapproved: true
    input:
      to: "{{ steps.channel.output.channel }}"
      text: |-
        :rotating_light: *{{ severity }} in {{ service }}:* {{ summary }}
        Declared by {{ run.user }}. Paging <@{{ steps.on_call.output.primary }}>. Updates follow in this thread.

  - name: page
    ask:
      question: "You are on call for *{{ service }}*, which has a {{ severity }}: {{ summary }}. See {{ steps.channel.output.channel }}."
      enum: [I am on it]
      to: "{{ steps.on_call.output.primary }}"
      timeout: "{{ answer_within }}"
    on_error: skip

  - name: escalating
    if: steps.page.status == 'skipped'
    skill: slack.send_notification@^1
    preapproved: true
    input:
      to: "{{ steps.channel.output.channel }}"
      thread: "{{ steps.announce.output.ts }}"
      text: "No answer from <@{{ steps.on_call.output.primary }}>. Paging <@{{ steps.on_call.output.secondary }}>."

  # If nobody answers here either, the requester is asked what to do.
  - name: escalate
    if: steps.page.status == 'skipped'
    ask:
      question: "Nobody has taken the {{ severity }} in *{{ service }}*: {{ summary }}. See {{ steps.channel.output.channel }}."
      enum: [I am on it]
      to: "{{ steps.on_call.output.secondary }}"
      timeout: "{{ answer_within }}"
    max_retries: 2
    on_error: pause

  - name: taken
    needs: [escalating]
    skill: slack.send_notification@^1
    preapproved: true
    input:
      to: "{{ steps.channel.output.channel }}"
      thread: "{{ steps.announce.output.ts }}"
      text: "{{ steps.page.by | default: steps.escalate.by | default: run.user }} is leading this."

  # A button, so that no passing remark in the thread can end the incident.
  - name: over
    needs: [taken]
    ask:
      question: Tell me when the incident is over.
      enum: [It is resolved]
      to: "{{ steps.page.by | default: steps.escalate.by | default: run.user }}"
      timeout: 3d
    on_error: pause

  - name: cause
    ask: { question: What fixed it?, type: text, to: "{{ steps.over.by | default: run.user }}" }

  - name: resolved
    skill: slack.send_notification@^1
    preapproved: true
    input:
      to: "{{ steps.channel.output.channel }}"
      thread: "{{ steps.announce.output.ts }}"
      text: ":white_check_mark: *Resolved* by {{ steps.cause.by }}: {{ steps.cause.output.value }}"

  - name: headline
    needs: [over]
    skill: slack.update_message@^1
    preapproved: true
    input:
      channel: "{{ steps.channel.output.channel }}"
      ts: "{{ steps.announce.output.ts }}"
      text: ":white_check_mark: *Resolved: {{ severity }} in {{ service }}:* {{ summary }}"

show: []
reply: "The incident in *{{ service }}* is resolved. Its story is in {{ steps.channel.output.channel }}."
