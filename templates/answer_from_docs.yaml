template: answer_from_docs
description: Answers a question from the channel's documents, or else from a given web page, and names its sources. 根据文档回答问题。
keywords: [answer from docs, according to our documents, cite sources, 根据文档回答]
patterns:
  - '^answer from (?:the |our )?(?:docs|documents)[:,] *(?<question>\S[\s\S]*)$'
  - '^根据文档回答[:：，] *(?<question>\S[\s\S]*)$'
examples:
  - "answer from our docs: how long do refunds take?"
  - 根据文档回答：退款需要多久？

parameters:
  - { name: question, type: text, required: true, description: What you want to know. }
  - { name: url, description: A page to read if the documents hold nothing on it. }

steps:
  - name: search
    skill: knowledge.search_knowledge@^1
    input: { query: "{{ question }}" }

  - name: page
    if: url and steps.search.output.passages == empty
    skill: web.page_read@^1
    input: { url: "{{ url }}" }
    on_error: retry

  # With no source the model is not asked, so it cannot make an answer up. With no model, the reply quotes the source.
  - name: answer
    if: steps.search.output.passages != empty or steps.page.output.text != empty
    skill: text.summarize
    input:
      text: "{{ steps.search.output.passages | map: 'text' | join: '\n\n' | default: steps.page.output.text }}"
      instruction: "Answer this question from the text alone, and say so if the text does not answer it: {{ question }}"
    on_error: skip

show: []
# A model's answer draws on every passage. With none, only the first is quoted, and only it is cited.
reply: |-
  {{ steps.search.output.match | remove: 'good' | remove: 'none'
     | replace: 'weak', 'The documents do not say so directly. This comes nearest: '
  }}{{ steps.answer.output.text
     | default: steps.search.output.passages.first.text
     | default: steps.page.output.text
     | default: 'The documents do not say: they hold nothing on that. Add one, or give a url to read.'
     | truncate: 2500 }}

  Sources: {% if steps.answer.output.text != empty
  %}{{ steps.search.output.passages | map: 'source' | uniq | join: ', ' | default: steps.page.output.url }}{% else
  %}{{ steps.search.output.passages.first.source | default: steps.page.output.url | default: 'none' }}{% endif %}
