openapi: 3.0.3
info:
  title: Waybill
  version: 2.0.0
security:
  - basic: []
  - bearer: []
paths:
  /api/flows:
    get:
      summary: List the flows that can be started
      responses:
        "200": {description: "Each flow's name, and whether it is paused"}
  /api/flows/{flow}:
    parameters:
      - $ref: "#/components/parameters/flow"
    post:
      summary: Start a run
      parameters:
        - {name: Idempotency-Key, in: header, schema: {type: string, maxLength: 255}}
        - {name: Callback-Url, in: header, schema: {type: string, format: uri}}
      requestBody:
        content:
          application/json: {schema: {}}
          application/x-www-form-urlencoded: {schema: {type: object}}
      responses:
        "202": {$ref: "#/components/responses/underWay"}
        default: {$ref: "#/components/responses/problem"}
  /api/flows/{flow}/pause:
    parameters:
      - $ref: "#/components/parameters/flow"
    post:
      summary: Pause a flow; it still accepts work
      responses:
        "200": {description: Paused}
  /api/flows/{flow}/resume:
    parameters:
      - $ref: "#/components/parameters/flow"
    post:
      summary: Resume a flow
      responses:
        "200": {description: Resumed}
  /api/runs:
    get:
      summary: List runs, newest first
      parameters:
        - {name: flow, in: query, schema: {type: string}}
        - {name: state, in: query, schema: {$ref: "#/components/schemas/State"}}
        - {name: key, in: query, schema: {type: string}}
        - {name: q, in: query, description: "Whole words that a run must all have, or its key or id", schema: {type: string}}
        - {name: sender, in: query, description: The address that sent their mail, schema: {type: string}}
        - {name: startedBy, in: query, description: The run that has started them, schema: {type: integer, format: int64}}
        - {name: from, in: query, schema: {type: string, format: date-time}}
        - {name: until, in: query, schema: {type: string, format: date-time}}
        - $ref: "#/components/parameters/before"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                properties:
                  runs: {type: array, items: {$ref: "#/components/schemas/Run"}}
                  next: {type: string, format: uri, nullable: true}
                  indexing: {type: boolean, description: "With q: older runs may be missing for now"}
  /api/runs/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      summary: One run, with its steps and a page of its attempts
      parameters:
        - $ref: "#/components/parameters/before"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {$ref: "#/components/responses/run"}
        default: {$ref: "#/components/responses/problem"}
  /api/runs/{id}/result:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      summary: The Location of a 202
      responses:
        "200": {description: "Done: the flow's result"}
        "202": {$ref: "#/components/responses/underWay"}
        "410": {$ref: "#/components/responses/problem"}
        "422": {$ref: "#/components/responses/problem"}
  /api/runs/{id}/retry:
    parameters:
      - $ref: "#/components/parameters/id"
    post:
      summary: Make the run's held and failing steps due now, and send its unknown calls again
      responses:
        "200": {$ref: "#/components/responses/run"}
        "409": {$ref: "#/components/responses/problem"}
  /api/runs/{id}/calls/{call}/{decision}:
    parameters:
      - $ref: "#/components/parameters/id"
      - {name: call, in: path, required: true, schema: {type: string}, description: An id from the run's unknownCalls}
      - {name: decision, in: path, required: true, schema: {type: string, enum: [arrived, send-again]}}
    post:
      summary: Say what became of a call whose outcome is unknown
      requestBody:
        description: For a call that arrived, the reply that its route goes on with
        content:
          application/json: {schema: {}}
      responses:
        "200": {$ref: "#/components/responses/run"}
        "409": {$ref: "#/components/responses/problem"}
  /api/runs/{id}/cancel:
    parameters:
      - $ref: "#/components/parameters/id"
    post:
      summary: Stop the run
      responses:
        "200": {$ref: "#/components/responses/run"}
        "409": {$ref: "#/components/responses/problem"}
  /api/destinations/{name}/calls:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    get:
      summary: List the destination's calls whose outcome is unknown
      responses:
        "200": {description: "The calls under unknownCalls, each with its id, run, step and call"}
  /api/destinations/{name}/calls/{decision}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
      - {name: decision, in: path, required: true, schema: {type: string, enum: [arrived, send-again]}}
    post:
      summary: Say what became of all the destination's unknown calls, or of those named
      requestBody:
        content:
          application/json:
            schema: {type: object, required: [calls], properties: {calls: {type: array, items: {type: string}}}}
      responses:
        "200": {description: "The number of calls, as decided"}
        "422": {$ref: "#/components/responses/problem"}
  /api/signals/{key}:
    parameters:
      - {name: key, in: path, required: true, schema: {type: string, maxLength: 255}}
    post:
      summary: Send a signal to the runs that await this key, now or later
      parameters:
        - {name: Idempotency-Key, in: header, schema: {type: string, maxLength: 255}}
      requestBody:
        content:
          application/json: {schema: {}}
          application/x-www-form-urlencoded: {schema: {type: object}}
      responses:
        "202": {description: The signal is on disk}
        default: {$ref: "#/components/responses/problem"}
  /api/store:
    get:
      summary: List the keys of the store, in order, a hundred at a time
      parameters:
        - {name: q, in: query, schema: {type: string}, description: Only keys that contain this}
        - {name: after, in: query, schema: {type: string}, description: Only keys after this one}
      responses:
        "200": {description: The keys}
  /api/store/{key}:
    parameters:
      - {name: key, in: path, required: true, schema: {type: string, maxLength: 255}}
    get:
      summary: Read an entry
      responses:
        "200": {description: Its JSON}
        default: {$ref: "#/components/responses/problem"}
    put:
      summary: Add or replace an entry
      requestBody:
        content:
          application/json: {schema: {}}
      responses:
        "204": {description: The entry is on disk}
        default: {$ref: "#/components/responses/problem"}
    delete:
      summary: Remove an entry
      responses:
        "204": {description: There is no such entry any more}
  /api/callbacks:
    delete:
      summary: Stop the caller's callbacks to a URL; their runs go on
      parameters:
        - {name: Callback-Url, in: header, required: true, schema: {type: string, format: uri}}
      responses:
        "204": {description: No callback to that URL is left}
  /api/invoices/import:
    post:
      summary: Import invoice requests, all or none
      parameters:
        - {name: again, in: query, description: "Corrects those that are held, rejected or cancelled, and asks again", schema: {type: boolean}}
      requestBody:
        content:
          text/csv: {schema: {type: string}}
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {schema: {type: string, format: binary}}
      responses:
        "200": {description: "The counts added and known, and with again also askedAgain"}
        "422": {$ref: "#/components/responses/problem"}
  /api/approval-rules:
    get:
      summary: The approval rules
      responses:
        "200":
          description: The rules
          content:
            application/json: {schema: {$ref: "#/components/schemas/Rules"}}
    put:
      summary: Replace the approval rules
      requestBody:
        content:
          application/json: {schema: {$ref: "#/components/schemas/Rules"}}
      responses:
        "200": {description: The rules as stored}
        "422": {$ref: "#/components/responses/problem"}
  /api/approvals/audit:
    get:
      summary: The whole audit, oldest first
      parameters:
        - {name: format, in: query, schema: {type: string, enum: [json, csv]}}
      responses:
        "200":
          description: The entries
          content:
            application/json: {schema: {type: array, items: {type: object}}}
            text/csv: {schema: {type: string}}
  /api/backup:
    post:
      summary: A copy of the embedded database
      responses:
        "200":
          description: A zip file
          content:
            application/zip: {schema: {type: string, format: binary}}
        "409": {$ref: "#/components/responses/problem"}
  /api/erasures:
    post:
      summary: Empty every finished run that has all the words of a text in one record
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                text: {type: string}
                preview: {type: boolean, description: Changes nothing}
                runs: {type: array, items: {type: integer, format: int64}, description: Erases no others than these}
                signals: {type: array, items: {type: integer, format: int64}, description: The same for signals}
                entries: {type: array, items: {type: integer, format: int64}, description: The same for entries of the store}
      responses:
        "200": {description: "The number erased, the ids of those runs, the ids of unfinished and of unreadable ones, what is kept and, in a preview, what has matched"}
  /api/openapi.yaml:
    get:
      summary: This document
      responses:
        "200": {description: OpenAPI as YAML}
components:
  securitySchemes:
    basic: {type: http, scheme: basic}
    bearer: {type: http, scheme: bearer}
  parameters:
    flow: {name: flow, in: path, required: true, schema: {type: string}}
    id: {name: id, in: path, required: true, schema: {type: integer, format: int64}}
    before: {name: before, in: query, schema: {type: integer, format: int64}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
  responses:
    run:
      description: The run
      content:
        application/json: {schema: {$ref: "#/components/schemas/Run"}}
    underWay:
      description: The run is on disk, and pending or held
      headers:
        Location: {schema: {type: string, format: uri}}
        Retry-After: {schema: {type: integer}}
      content:
        application/json: {schema: {$ref: "#/components/schemas/Run"}}
    problem:
      description: A refusal, or a run that failed or was cancelled
      content:
        application/problem+json:
          schema:
            type: object
            properties:
              title: {type: string}
              status: {type: integer}
              detail: {type: string}
  schemas:
    Rules:
      type: array
      items:
        type: object
        required: [currency, upTo, approver, escalateTo]
        properties:
          currency: {type: string}
          upTo: {type: number}
          approver: {type: string, format: email}
          escalateTo: {type: string, format: email}
    State: {type: string, enum: [pending, held, done, failed, cancelled]}
    Run:
      type: object
      properties:
        id: {type: integer, format: int64}
        flow: {type: string}
        key: {type: string}
        label: {type: string}
        title: {type: string, nullable: true}
        outcome: {type: string, nullable: true}
        state: {$ref: "#/components/schemas/State"}
        cause: {type: string, nullable: true}
        caller: {type: string, nullable: true}
        sender: {type: string, nullable: true}
        subject: {type: string, nullable: true}
        createdAt: {type: string, format: date-time}
        endedAt: {type: string, format: date-time, nullable: true}
        startedBy: {type: integer, format: int64, nullable: true}
        startedRuns: {type: integer}
        waitingBehind: {type: integer, description: How many runs with the same orderBy value wait for this one}
        waitingItems: {type: integer, description: How many of its items are in no batch yet}
        batches: {type: array, items: {type: integer, format: int64}, description: The runs that got its items}
        collectedFrom: {type: array, items: {type: integer, format: int64}, description: The runs whose items this batch has}
        unknownCalls: {type: array, items: {type: object}}
        steps: {type: array, items: {type: object}}
        attempts: {type: array, items: {type: object}}
