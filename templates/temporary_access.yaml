# To use it, give your bot the skills access.grant and access.revoke, and lend them to it in skillhand.yaml:
#
#   rules:
#     - { skills: [access.*], allow: ["template:temporary_access"] }
#     - { templates: [temporary_access], allow: ["@engineering"] }
template: temporary_access
description: Gives you a role for a limited time once another person approves, and then takes it back. 申请临时权限。
keywords: [temporary access, elevated access, break glass, 临时权限, 申请权限]
patterns:
  - '^give me (?<role>[\w.-]+) for (?<minutes>\d+) minutes?: (?<reason>.+)$'
examples:
  - "give me db-admin for 30 minutes: the orders table is locked"

parameters:
  - { name: role, required: true, description: The role that you need. }
  - { name: reason, required: true, description: Why. Your approver reads it. }
  - { name: minutes, type: number, default: 60, min: 0.1, max: 480, description: For how long. }

# Two grants of one role to one person would end together, with the first.
lock: "access-{{ run.user }}-{{ role }}"

approval: { by: ["@approvers"] }

steps:
  - name: grant
    skill: access.grant
    input: { user: "{{ run.user }}", role: "{{ role }}", reason: "{{ reason }}", minutes: "{{ minutes }}" }
    max_retries: 3

  # To hand the role back early, cancel the run.
  - name: hold
    if: steps.grant.status == 'completed'
    sleep: "{{ minutes }}m"

# This runs however the run ends, even if the requester has left the company by then.
finally:
  - name: revoke
    if: steps.grant.status != 'skipped'
    skill: access.revoke
    input: { user: "{{ run.user }}", role: "{{ role }}" }
    max_retries: 10

show: []
reply: "{{ run.user }} had *{{ role }}* for {{ minutes }} minutes, and no longer has it."
