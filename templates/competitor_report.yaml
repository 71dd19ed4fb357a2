template: competitor_report
description: Compares competitors' prices, from a web search or from links, in a report with a chart and its sources. 生成竞品分析报告。
keywords: [competitor report, competitive analysis, competitors, market prices, 竞品, 竞争对手, 竞品分析]
patterns:
  - '^(?:(?:make|write|build|create) )?(?:me )?(?:an? |the )?competitor (?:report|analysis)(?: (?:on|for|about) (?<topic>[^:]+?))?(?: from|:)? (?<urls>https?://[^\s]+(?:,?\s+https?://[^\s]+)*)$'
  - "^(?:(?:make|write|build|create) )?(?:me )?(?:an? |the )?competitor (?:report|analysis) (?:on|for|about) (?<topic>[^:,]+)$"
  - '^请?(?:帮我)?(?:生成|写|做)(?:一份)?(?:关于)?(?<topic>[^:：，]+?)的?竞品(?:分析报告|分析|报告)(?:[:：]\s*(?<urls>https?://[^\s]+(?:\s+https?://[^\s]+)*))?$'
examples:
  - make a competitor report on help desk software
  - compare our competitors' prices in a report, from these links
  - 生成客服软件的竞品分析报告

parameters:
  - {
      name: topic,
      max: 150,
      description: "The market, such as help desk software. It is searched for if no links are given.",
    }
  - { name: urls, type: list, max: 20, description: The competitors' pricing pages. }
  - { name: pages, type: integer, min: 1, max: 20, default: 6, description: How many results of the search to read. }
  - { name: title, default: Competitor report, max: 200, description: "The report's heading." }
  - { name: format, enum: [html, pdf, docx], default: html, description: docx is Word. }

steps:
  - name: search
    if: topic and urls == empty
    skill: web.search@^1
    input: { query: "{{ topic }} pricing", count: "{{ pages }}" }
    on_error: retry

  - name: prices
    skill: web.price_compare@^1
    input:
      urls: "{{ steps.search.output.results | map: 'url' | concat: urls }}"
      language_of: "{{ topic }}"

  # Nothing is converted, so each currency and period has a chart of its own.
  - name: charts
    skill: data.data_chart@^1
    for_each: "{{ steps.prices.output.comparable }}"
    input: { table: "{{ item.rows }}", type: bar, x: plan, y: price, title: "{{ item.unit }}" }
    on_error: skip

  - name: summary
    if: steps.prices.output.prices != empty
    optional: true
    skill: text.summarize
    input:
      instruction: >-
        Open a competitor report for a manager, in at most five sentences with no Markdown, in the language
        "{{ steps.prices.output.language }}": who is cheapest and dearest, and how the offers differ. Compare only
        prices with the same unit, and say what is missing.
      text: |-
        Prices: {{ steps.prices.output.prices | json | truncate: 8000 }}
        Missing: {{ steps.prices.output.gaps }}
        Pages: {{ steps.prices.output.sources | json | truncate: 4000 }}
    on_error: skip

  - name: report
    skill: docs.report_format@^1
    input:
      title: "{{ title }}"
      subtitle: "{{ topic }}"
      date: "{{ run.date }}"
      format: "{{ format }}"
      language: "{{ steps.prices.output.language }}"
      caveats: "{{ steps.prices.output.gaps }}"
      summary: "{{ steps.summary.output.text }}"
      sections:
        - { heading: Price comparison, images: "{{ steps.charts.output | compact | map: 'chart' }}" }
        - { heading: Prices as each page states them, rows: "{{ steps.prices.output.prices }}" }
        - { heading: Sources, rows: "{{ steps.prices.output.sources }}", columns: [site, title, url] }
      translations:
        zh:
          Competitor report: 竞品分析报告
          Price comparison: 价格对比
          Prices as each page states them: 各页面标明的价格
          Sources: 来源
          Site: 网站
          Plan: 方案
          Price: 价格
          Unit: 单位
          Quote: 原文
          Title: 标题
          Url: 链接

show: [report]
reply: "{{ steps.prices.message | append: '\n\n' | append: steps.summary.output.text | strip }}"
