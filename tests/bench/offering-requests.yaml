# Requests that need two or more skills: [text, attached files, the skills]. They are model-labelled.
- [review this contract and tell legal what is risky, [msa.pdf], [document_read, send_notification]]
- [把上个月的销售数据做成图表，发到部门群, [销售.csv], [data_chart, send_notification]]
- [
    "compare https://a.example/p https://b.example/p https://c.example/p and write it up",
    [],
    [page_read, report_format],
  ]
- [file a ticket for this and let the on-call person know, [], [create_ticket, who, send_notification]]
- [who is on call for payments? DM them that cards are failing, [], [who, send_notification]]
- [refund the last invoice of Alder Foods, [], [find_customer, list_invoices, refund]]
- [how much do our Starter customers owe us, [], [find_customer, list_invoices]]
- [undo the last payments release and announce it, [], [history, roll_back, send_notification]]
- [
    set up a war room for the login outage and post the runbook there,
    [],
    [create_channel, search_knowledge, send_notification],
  ]
- [what did I miss in ops? Turn anything urgent into tickets, [], [read_channel, create_ticket]]
- [clean this up and chart it by month, [orders.xlsx], [data_clean, data_chart]]
- [combine these and save the result for the team, [a.csv, b.csv], [data_merge, file_write]]
- [add the account owner to each row and give me totals per owner, [deals.csv, owners.csv], [data_enrich, data_query]]
- [shrink these and put them in storage under press, [a.jpg, b.jpg], [image_batch_process, file_write]]
- ["zip these and upload them to https://files.example/in", [a.png, b.png], [compress_folder, http_request]]
- [what does the error in this screenshot say? Do we have a ticket for it?, [error.png], [image_ocr, list_tickets]]
- [read this deck and add it to what you know, [plan.pptx], [document_read, add_document]]
- [replace the old travel policy with this one, [travel.docx], [remove_document, add_document]]
- [do I have enough holiday for next week? If so take it, [], [leave_balance, request_leave]]
- [check the leave policy and book me off on Friday, [], [search_knowledge, request_leave]]
- [close all my tickets and say why on each, [], [list_tickets, update_ticket, add_comment]]
- [give ticket 141 to the designer and tell her, [], [find, update_ticket, send_notification]]
- [make a PDF of our open tickets by priority, [], [list_tickets, report_format]]
- [chart the overdue invoices per customer, [], [list_invoices, data_chart]]
- [
    "what changed in https://github.com/example/app this week? Post a summary in announcements",
    [],
    [git_log_read, send_notification],
  ]
- [turn my notes into a status report, [notes.md], [text_parse, report_format]]
- [fetch budget.csv from storage and tell me the total, [], [file_read, data_stats]]
- [delete everything in the drafts folder, [], [file_list, file_delete]]
- [what differs between these two? Send it to the backend team, [old.txt, new.txt], [text_diff, send_notification]]
- ["get https://api.example/orders and graph it", [], [http_request, data_chart]]
- [
    "who is cheapest, https://a.example/pricing or https://b.example/pricing? Put it in a Word file",
    [],
    [price_compare, report_format],
  ]
- [add the finance controller to the launch channel, [], [find, invite]]
- [remember that I own search and show me its tickets, [], [remember, list_tickets]]
- [what have you noted about me? Drop the one about Billing, [], [list, forget]]
- [fix the date in the announcement that you posted in general, [], [read_channel, update_message]]
- [
    "summarise https://example.slack.com/archives/C0OPS/p1700000000000100 into a ticket",
    [],
    [read_thread, create_ticket],
  ]
- [does this invoice match what we billed Cedar Health?, [invoice.pdf], [document_read, find_customer, list_invoices]]
- [is this vendor agreement in line with our procurement rules?, [vendor.docx], [document_read, search_knowledge]]
- [top five products from this as a slide-ready picture, [sales.csv], [data_query, data_chart]]
- [
    which of these customers are up for renewal? Warn their owners,
    [list.csv],
    [data_query, find_customer, send_notification],
  ]
- ["keep a copy of https://status.example/incident for the post-mortem", [], [page_read, file_write]]
- ["teach yourself https://docs.example/faq", [], [page_read, add_document]]
- [type up this whiteboard photo and make a ticket per action, [board.jpg], [image_ocr, create_ticket]]
- [was anything deployed before the outage? Note it on ticket 117, [], [history, add_comment]]
- [send each salesperson their overdue total, [], [list_invoices, find_customer, send_notification]]
- [看一下这份合同，把付款条款发给财务, [合同.pdf], [document_read, send_notification]]
- [谁在值班？告诉他登录挂了, [], [who, send_notification]]
- [给青松科技退掉上一张发票, [], [find_customer, list_invoices, refund]]
- [建个群处理这次故障，再开一张工单, [], [create_channel, create_ticket]]
- [把这两张表合并去重，然后按地区画图, [一.xlsx, 二.xlsx], [data_merge, data_chart]]
- [压缩这些照片后存起来, [一.jpg, 二.jpg], [image_batch_process, file_write]]
- [识别截图里的文字，整理成报告, [截图.png], [image_ocr, report_format]]
- [查一下我还有几天年假，够的话请下周一, [], [leave_balance, request_leave]]
- [运维群今天聊了什么？重要的同步给经理, [], [read_channel, send_notification]]
- [把没人负责的紧急工单都分给我, [], [list_tickets, update_ticket]]
- [回滚支付服务并通知大家, [], [history, roll_back, send_notification]]
- ["读一下 https://a.example/blog ，写成一页简报", [], [page_read, report_format]]
- [按报销制度检查这张表, [报销.csv], [search_knowledge, data_query]]
- [把欠款客户做成表格发到财务群, [], [list_invoices, find_customer, send_notification]]
- [记住我负责搜索，再看看相关的工单, [], [remember, list_tickets]]
