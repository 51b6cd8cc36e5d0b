openapi: 3.0.3
info:
  title: hashloomd
  version: "1"
  description: |
    Live, versioned placement tables. One version gives one owner everywhere, and versions only rise between
    resets. Two nodes can briefly serve one key while a change spreads, so this is routing, not a lock.

    Every read reflects all writes acknowledged before it, by any daemon. Bodies may have up to 1 MiB, and an
    unknown field is an error. After a 503, try again or ask another daemon; a write may or may not have
    happened, and is safe to repeat.
security: [{token: []}, {}]
paths:
  /v1/tables:
    get:
      operationId: listTables
      summary: List the tables
      responses:
        "200": {description: The tables., content: {application/json: {schema: {$ref: "#/components/schemas/Listing"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables/{table}:
    parameters: [{$ref: "#/components/parameters/table"}]
    get:
      operationId: getTable
      summary: Read a table
      parameters:
        - $ref: "#/components/parameters/store"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/digest"
      responses:
        "200": {description: The table., content: {application/json: {schema: {$ref: "#/components/schemas/Table"}}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: configure
      summary: Create a table, or change its algorithm and parameters
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Config"}}}}
      responses:
        "200": {$ref: "#/components/responses/Receipt"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteTable
      summary: Delete a table that has no nodes
      responses:
        "200": {$ref: "#/components/responses/Receipt"}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables/{table}/watch:
    parameters: [{$ref: "#/components/parameters/table"}]
    get:
      operationId: watch
      summary: Follow a table, which need not exist yet
      description: |
        Server-sent events: one `snapshot` (a Table), then a `delta` (a Delta) for each change, at most one in
        90 ms, and a `heartbeat` each second while the daemon's view is current. When the stream ends or is
        silent for three seconds, watch again with the last stamp.
      parameters:
        - $ref: "#/components/parameters/store"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/digest"
      responses:
        "200": {description: The events., content: {text/event-stream: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables/{table}/locate:
    parameters: [{$ref: "#/components/parameters/table"}]
    get:
      operationId: locate
      summary: Find the nodes of keys
      parameters:
        - {name: key, in: query, required: true, schema: {type: array, maxItems: 1000, items: {type: string}}}
        - {name: replicas, in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 1}}
        - $ref: "#/components/parameters/store"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/digest"
      responses:
        "200": {description: Each key with its nodes., content: {application/json: {schema: {$ref: "#/components/schemas/Locations"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables/{table}/preview:
    parameters: [{$ref: "#/components/parameters/table"}]
    post:
      operationId: preview
      summary: Say what a change would move, without making it
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Edit"}}}}
      responses:
        "200": {description: Shares of all keys., content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables/{table}/members:
    parameters: [{$ref: "#/components/parameters/table"}]
    get:
      operationId: status
      summary: List the members with their states and shares
      responses:
        "200": {description: The members., content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: join
      summary: Join with a lease
      description: A first join creates the table with defaults. A name that is taken gives 409.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Claim"}}}}
      responses:
        "200": {$ref: "#/components/responses/Grant"}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables/{table}/members/{name}:
    parameters: [{$ref: "#/components/parameters/table"}, {$ref: "#/components/parameters/name"}]
    put:
      operationId: pin
      summary: List a node with no lease
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Node"}}}}
      responses:
        "200": {$ref: "#/components/responses/Receipt"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: override
      summary: Reweight or drain a node
      description: The setting stays with the name until it leaves without a grace period, is removed or is pinned again.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Override"}}}}
      responses:
        "200": {$ref: "#/components/responses/Receipt"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: leave
      summary: Leave, or remove a node
      parameters:
        - name: lease
          in: query
          description: With its lease a member leaves, or starts its grace period. Without one, the node is removed at once.
          schema: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Receipt"}
        default: {$ref: "#/components/responses/Error"}
  /v1/tables/{table}/members/{name}/renew:
    parameters: [{$ref: "#/components/parameters/table"}, {$ref: "#/components/parameters/name"}]
    post:
      operationId: renew
      summary: Restart a lease's TTL
      description: After a 404, join again, with the last grant's config and override.
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [lease], properties: {lease: {type: string}}}}}
      responses:
        "200": {$ref: "#/components/responses/Grant"}
        default: {$ref: "#/components/responses/Error"}
  /readyz:
    get:
      operationId: ready
      summary: Say whether the daemon's view of the store is current
      security: []
      responses:
        "200": {description: It is.}
        "503": {description: It is not.}
  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics
      responses:
        "200": {description: The metrics in Prometheus's text format.}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Needed if the daemon has one.}
  parameters:
    table: {name: table, in: path, required: true, schema: {type: string, pattern: "^[A-Za-z0-9_-][A-Za-z0-9._-]{0,127}$"}}
    name: {name: name, in: path, required: true, schema: {type: string, maxLength: 1024}}
    store: {name: store, in: query, description: Of the last table seen., schema: {type: string}}
    version: {name: version, in: query, description: Of the last table seen., schema: {type: integer, format: int64}}
    digest: {name: digest, in: query, description: Of the last table seen., schema: {type: string}}
  responses:
    Receipt: {description: Done., content: {application/json: {schema: {$ref: "#/components/schemas/Receipt"}}}}
    Grant: {description: The lease., content: {application/json: {schema: {$ref: "#/components/schemas/Grant"}}}}
    Error:
      description: A refusal (4xx), or no answer from the store (503).
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {type: string}
              holder_ttl: {type: integer, description: "If a name is taken: the holder's lease, in seconds."}
  schemas:
    Receipt:
      type: object
      required: [store, version]
      properties:
        store: {type: string, description: "Random, and new after a wipe."}
        version: {type: integer, format: int64, description: The store's revision.}
    Stamp:
      allOf:
        - $ref: "#/components/schemas/Receipt"
        - type: object
          required: [digest]
          properties:
            digest: {type: string, pattern: "^[0-9a-f]{16}$", description: The same for equal tables.}
    Reset: {type: boolean, description: The store was wiped or restored since the stamp in the query.}
    Config:
      type: object
      description: An algorithm and its parameters, as in a catalog file. One that depends on the order of the nodes is refused.
      additionalProperties: true
      properties:
        algorithm: {type: string, default: slots}
        slot_bits: {type: integer}
        vnodes: {type: integer}
        table_size: {type: integer}
    Node:
      type: object
      description: At most 4,096 bytes as JSON.
      properties:
        name: {type: string, maxLength: 1024}
        weight: {type: integer, minimum: 0, maximum: 1000000, default: 1, description: 0 drains.}
        zone: {type: string}
        addr: {type: string}
        labels: {type: object, additionalProperties: {type: string}}
        drained: {type: boolean}
    Nodes: {type: array, items: {$ref: "#/components/schemas/Node"}}
    Table:
      allOf:
        - $ref: "#/components/schemas/Stamp"
        - type: object
          required: [ttl, nodes]
          properties:
            reset: {$ref: "#/components/schemas/Reset"}
            ttl: {type: integer, description: "The longest lease of any member, in seconds."}
            config: {$ref: "#/components/schemas/Config"}
            nodes: {$ref: "#/components/schemas/Nodes"}
    Edit:
      type: object
      properties:
        config: {$ref: "#/components/schemas/Config"}
        set: {$ref: "#/components/schemas/Nodes"}
        remove: {type: array, items: {type: string}}
    Delta:
      allOf:
        - $ref: "#/components/schemas/Stamp"
        - $ref: "#/components/schemas/Edit"
        - type: object
          required: [ttl]
          properties:
            ttl: {type: integer}
            expired: {type: array, items: {type: string}, description: "The nodes whose leases ran out, even if they have joined again."}
    Override:
      type: object
      properties:
        weight: {type: integer, minimum: 0, maximum: 1000000, description: 0 drains.}
        drained: {type: boolean}
    Settings:
      type: object
      description: A member brings these from its last grant to its next claim. They count only where no operator has set any.
      properties:
        config: {$ref: "#/components/schemas/Config"}
        override: {$ref: "#/components/schemas/Override"}
    Claim:
      allOf:
        - $ref: "#/components/schemas/Settings"
        - type: object
          required: [node]
          properties:
            node: {$ref: "#/components/schemas/Node"}
            ttl: {type: integer, minimum: 1, maximum: 3600, default: 5, description: In seconds.}
            grace: {type: integer, minimum: 0, maximum: 3600, description: Seconds that the node stays listed after it leaves or expires.}
            lease: {type: string, maxLength: 128, description: "Made by the daemon if left out. Give a random one, and the claim can be repeated."}
    Grant:
      allOf:
        - $ref: "#/components/schemas/Receipt"
        - $ref: "#/components/schemas/Settings"
        - type: object
          required: [lease, ttl]
          properties:
            lease: {type: string}
            ttl: {type: integer, description: "As granted: etcd raises one that is too short."}
    Status:
      allOf:
        - $ref: "#/components/schemas/Stamp"
        - type: object
          required: [config, nodes]
          properties:
            config: {$ref: "#/components/schemas/Config"}
            problem: {type: string, description: "Why routers do not adopt the table, if they do not."}
            nodes:
              type: array
              items:
                allOf:
                  - $ref: "#/components/schemas/Node"
                  - type: object
                    required: [state, share]
                    properties:
                      state: {type: string, enum: [leased, pinned, grace]}
                      ttl: {type: integer}
                      share: {type: number}
    Listing:
      allOf:
        - $ref: "#/components/schemas/Receipt"
        - type: object
          required: [tables]
          properties:
            tables:
              type: array
              items: {type: object, properties: {name: {type: string}, algorithm: {type: string}, nodes: {type: integer}}}
    Locations:
      allOf:
        - $ref: "#/components/schemas/Stamp"
        - type: object
          required: [keys]
          properties:
            reset: {$ref: "#/components/schemas/Reset"}
            keys:
              type: array
              items: {type: object, properties: {key: {type: string}, nodes: {$ref: "#/components/schemas/Nodes"}}}
    Preview:
      allOf:
        - $ref: "#/components/schemas/Stamp"
        - type: object
          required: [moved, minimum, transfers]
          properties:
            moved: {type: number}
            minimum: {type: number}
            transfers:
              type: array
              items: {type: object, properties: {from: {type: string}, to: {type: string}, share: {type: number}}}
