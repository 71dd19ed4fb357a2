template: release
description: Deploys a branch or tag by a GitHub workflow once another person approves, checks its health, and rolls back if that fails. 发布版本。
keywords: [release, ship, deploy and verify, 发布, 上线]
patterns:
  - '^release (?<ref>[\w./-]+) to (?<environment>staging|production)$'
examples:
  - release v1.4.0 to production
  - 把 v1.4.0 发布到 production

parameters:
  - { name: environment, enum: [staging, production], required: true, description: Where to deploy. }
  - { name: ref, required: true, description: The branch or tag to deploy. }
  - { name: health_url, required: true, description: An address that answers with success once the release is healthy. }
  - { name: repo, description: "owner/name. Default: the first configured repository." }
  - {
      name: settle_seconds,
      type: integer,
      default: 30,
      min: 0,
      max: 3600,
      description: The wait before the health check.,
    }

# One release of an environment at a time. The others queue.
lock: "release-{{ environment }}"

# Someone in this Slack user group, other than the requester, must approve the deploy.
approval: { by: ["@approvers"] }

steps:
  # Both workflows need a workflow_dispatch trigger with an `environment` input.
  - name: deploy
    skill: dev.workflow_run@^1
    input:
      repo: "{{ repo }}"
      workflow: deploy.yml
      ref: "{{ ref }}"
      inputs: { environment: "{{ environment }}" }
      undo_workflow: rollback.yml
      undo_on_failure: true

  # If a person skips a failed deploy, there is no release to check.
  - name: settle
    if: steps.deploy.status == 'completed'
    sleep: "{{ settle_seconds }}s"

  # A status of 400 or more fails the step, and the rollback then undoes the deploy.
  - name: verify
    if: steps.deploy.status == 'completed'
    needs: [settle]
    skill: web.http_request@^1
    input: { url: "{{ health_url }}" }
    max_retries: 3
    retry_timeouts: true
    on_error: rollback

show: []
reply: "Released {{ ref }} ({{ steps.deploy.output.sha | slice: 0, 7 }}) to {{ environment }}, and it is healthy: {{ steps.deploy.output.url }}"
