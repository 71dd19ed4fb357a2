openapi: 3.0.3
info: { title: Billing API, version: "1" }
servers:
  - url: https://{region}.example.com/v1/
    variables: { region: { default: eu } }
security: [{ key: [] }]
paths:
  /invoices/{invoiceId}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getInvoiceByID
      summary: Fetch an invoice
      parameters:
        - { name: expand, in: query, schema: { type: array, items: { type: string } } }
        - { name: filter, in: query, style: deepObject, schema: { type: object } }
    patch:
      operationId: updateInvoice
      security: [{ oauth: [write] }]
      parameters:
        - { name: Idempotency-Key, in: header, schema: { type: string } }
      requestBody:
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Invoice"
                - { required: [amount], properties: { dueDate: { type: string, format: date, nullable: true } } }
  /scans:
    post:
      requestBody: { required: true, content: { multipart/form-data: {} } }
components:
  securitySchemes:
    key: { type: apiKey, in: header, name: X-Api-Key }
    oauth: { type: oauth2, flows: {} }
  parameters:
    Id: { name: invoiceId, in: path, required: true, schema: { type: string } }
  schemas:
    Invoice:
      type: object
      required: [id]
      properties:
        id: { type: string, readOnly: true }
        amount: { type: number, minimum: 0, exclusiveMinimum: true }
        state: { type: string, default: draft }
        parent: { $ref: "#/components/schemas/Invoice" }
