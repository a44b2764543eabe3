openapi: "3.1.0"
info:
  title: hostorder
  version: "0.1.0"
  description: |-
    Deterministic server order, variable priority and host order for Ansible inventories.

    Equal requests get byte-identical replies. A body is JSON whatever its Content-Type says, and null means "not given". Every failure has the shape of Ansible's `fail_json`. The token is needed only if the server was started with one.
  license:
    name: Apache-2.0
    identifier: Apache-2.0
servers:
- url: '.'
paths:
  /dist-sort:
    post:
      operationId: dist_sort
      tags:
      - Jobs
      summary: The order in which one host should try the servers
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - value_to_lookup
              - ref_list
              - src_list
              properties:
                value_to_lookup:
                  type:
                  - string
                  - integer
                  description: The host that asks
                ref_list:
                  type:
                  - array
                  - string
                  - integer
                  items:
                    type:
                    - string
                    - integer
                  description: All hosts that ask, as a list or separated by commas
                src_list:
                  type:
                  - array
                  - string
                  - integer
                  items:
                    type:
                    - string
                    - integer
                  description: The servers, as a list or a delimited string; the answer has the same form
                delimiter:
                  type:
                  - string
                  - integer
                  - "null"
                  description: What separates the servers in a string; a comma by default
                sort_modifier:
                  type:
                  - integer
                  - string
                  - "null"
                  pattern: ^\s*[-+]?[0-9]+(_[0-9]+)*\s*$
                  description: "An integer of any size: `rotate` adds it to the host's position, and for `balanced` it picks the arrangement"
                strategy:
                  type:
                  - string
                  - "null"
                  enum:
                  - rotate
                  - balanced
                  - null
                  description: "`rotate` (default) is the dist_sort module's rule; `balanced` also evens out failover, and moves few hosts"
                weights:
                  type:
                  - object
                  - "null"
                  additionalProperties:
                    type:
                    - integer
                    - string
                    pattern: ^\s*[-+]?[0-9]+(_[0-9]+)*\s*$
                  description: "For `balanced`: each server's share of the hosts, 1 by default; 0 drains a server"
                zones:
                  type:
                  - object
                  - "null"
                  additionalProperties:
                    type:
                    - string
                    - integer
                  description: "For `balanced`: the zones of hosts and servers; a host tries its own zone first"
              additionalProperties: false
            example:
              value_to_lookup: web2
              ref_list:
              - web1
              - web2
              - web3
              src_list: db1,db2,db3
      security:
      - token: []
      - {}
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                type: object
                required:
                - changed
                - sorted_list
                properties:
                  changed:
                    type: boolean
                  sorted_list:
                    $ref: "#/components/schemas/Servers"
                additionalProperties: false
              example:
                changed: true
                sorted_list: db2,db3,db1
        "400":
          $ref: "#/components/responses/Error400"
        "401":
          $ref: "#/components/responses/Error401"
        "405":
          $ref: "#/components/responses/Error405"
        "408":
          $ref: "#/components/responses/Error408"
        "413":
          $ref: "#/components/responses/Error413"
        "415":
          $ref: "#/components/responses/Error415"
        "422":
          $ref: "#/components/responses/Error422"
        "500":
          $ref: "#/components/responses/Error500"
        "503":
          $ref: "#/components/responses/Error503"
  /dist-sort/batch:
    post:
      operationId: dist_sort_batch
      tags:
      - Jobs
      summary: The same for every host, in one call
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - ref_list
              - src_list
              properties:
                ref_list:
                  type:
                  - array
                  - string
                  - integer
                  items:
                    type:
                    - string
                    - integer
                  description: All hosts that ask, as a list or separated by commas
                src_list:
                  type:
                  - array
                  - string
                  - integer
                  items:
                    type:
                    - string
                    - integer
                  description: The servers, as a list or a delimited string; the answer has the same form
                delimiter:
                  type:
                  - string
                  - integer
                  - "null"
                  description: What separates the servers in a string; a comma by default
                sort_modifier:
                  type:
                  - integer
                  - string
                  - "null"
                  pattern: ^\s*[-+]?[0-9]+(_[0-9]+)*\s*$
                  description: "An integer of any size: `rotate` adds it to the host's position, and for `balanced` it picks the arrangement"
                strategy:
                  type:
                  - string
                  - "null"
                  enum:
                  - rotate
                  - balanced
                  - null
                  description: "`rotate` (default) is the dist_sort module's rule; `balanced` also evens out failover, and moves few hosts"
                weights:
                  type:
                  - object
                  - "null"
                  additionalProperties:
                    type:
                    - integer
                    - string
                    pattern: ^\s*[-+]?[0-9]+(_[0-9]+)*\s*$
                  description: "For `balanced`: each server's share of the hosts, 1 by default; 0 drains a server"
                zones:
                  type:
                  - object
                  - "null"
                  additionalProperties:
                    type:
                    - string
                    - integer
                  description: "For `balanced`: the zones of hosts and servers; a host tries its own zone first"
              additionalProperties: false
            example:
              ref_list:
              - web1
              - web2
              src_list: db1,db2
      security:
      - token: []
      - {}
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                type: object
                required:
                - changed
                - sorted_lists
                - first_choices
                properties:
                  changed:
                    type: boolean
                  sorted_lists:
                    type: object
                    additionalProperties:
                      $ref: "#/components/schemas/Servers"
                  first_choices:
                    type: object
                    additionalProperties:
                      type: integer
                additionalProperties: false
              example:
                changed: true
                sorted_lists:
                  web1: db1,db2
                  web2: db2,db1
                first_choices:
                  db1: 1
                  db2: 1
        "400":
          $ref: "#/components/responses/Error400"
        "401":
          $ref: "#/components/responses/Error401"
        "405":
          $ref: "#/components/responses/Error405"
        "408":
          $ref: "#/components/responses/Error408"
        "413":
          $ref: "#/components/responses/Error413"
        "415":
          $ref: "#/components/responses/Error415"
        "422":
          $ref: "#/components/responses/Error422"
        "500":
          $ref: "#/components/responses/Error500"
        "503":
          $ref: "#/components/responses/Error503"
  /merge-vars:
    post:
      operationId: merge_vars
      tags:
      - Jobs
      summary: The winning value of each variable, by Terraform's variable_priority
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: []
              properties:
                resources:
                  type:
                  - array
                  - "null"
                  items:
                    oneOf:
                    - type: object
                      required:
                      - type
                      - inventory_group_name
                      properties:
                        type:
                          const: ansible_group
                          description: The resource's type
                        inventory_group_name:
                          type:
                          - string
                          - integer
                          description: The group
                        name:
                          type:
                          - string
                          - integer
                          - "null"
                          description: A label; the resource's address is `type.name`
                        children:
                          type:
                          - array
                          - string
                          - integer
                          - "null"
                          items:
                            type:
                            - string
                            - integer
                          description: The group's child groups
                        vars:
                          type:
                          - object
                          - "null"
                          additionalProperties: {}
                          description: Variables, with any JSON values
                        variable_priority:
                          type:
                          - integer
                          - string
                          - "null"
                          pattern: ^\s*[-+]?[0-9]+(_[0-9]+)*\s*$
                          description: The higher one wins; by default 50 for a host or group, and 60 for a single variable
                      additionalProperties: false
                    - type: object
                      required:
                      - type
                      - inventory_group_name
                      - key
                      - value
                      properties:
                        type:
                          const: ansible_group_var
                          description: The resource's type
                        inventory_group_name:
                          type:
                          - string
                          - integer
                          description: The group
                        key:
                          type:
                          - string
                          - integer
                          description: The variable's name
                        value:
                          description: Any JSON, null included
                        name:
                          type:
                          - string
                          - integer
                          - "null"
                          description: A label; the resource's address is `type.name`
                        variable_priority:
                          type:
                          - integer
                          - string
                          - "null"
                          pattern: ^\s*[-+]?[0-9]+(_[0-9]+)*\s*$
                          description: The higher one wins; by default 50 for a host or group, and 60 for a single variable
                      additionalProperties: false
                    - type: object
                      required:
                      - type
                      - inventory_hostname
                      properties:
                        type:
                          const: ansible_host
                          description: The resource's type
                        inventory_hostname:
                          type:
                          - string
                          - integer
                          description: The host
                        name:
                          type:
                          - string
                          - integer
                          - "null"
                          description: A label; the resource's address is `type.name`
                        groups:
                          type:
                          - array
                          - string
                          - integer
                          - "null"
                          items:
                            type:
                            - string
                            - integer
                          description: The host's groups
                        vars:
                          type:
                          - object
                          - "null"
                          additionalProperties: {}
                          description: Variables, with any JSON values
                        variable_priority:
                          type:
                          - integer
                          - string
                          - "null"
                          pattern: ^\s*[-+]?[0-9]+(_[0-9]+)*\s*$
                          description: The higher one wins; by default 50 for a host or group, and 60 for a single variable
                      additionalProperties: false
                    - type: object
                      required:
                      - type
                      - inventory_hostname
                      - key
                      - value
                      properties:
                        type:
                          const: ansible_host_var
                          description: The resource's type
                        inventory_hostname:
                          type:
                          - string
                          - integer
                          description: The host
                        key:
                          type:
                          - string
                          - integer
                          description: The variable's name
                        value:
                          description: Any JSON, null included
                        name:
                          type:
                          - string
                          - integer
                          - "null"
                          description: A label; the resource's address is `type.name`
                        variable_priority:
                          type:
                          - integer
                          - string
                          - "null"
                          pattern: ^\s*[-+]?[0-9]+(_[0-9]+)*\s*$
                          description: The higher one wins; by default 50 for a host or group, and 60 for a single variable
                      additionalProperties: false
                  description: Resources of the four Ansible types. The higher priority wins, and on a tie the later one
                states:
                  type:
                  - array
                  - "null"
                  items:
                    type:
                    - string
                    - object
                  description: Terraform or OpenTofu states, `show -json` outputs or plans, applied in order and before `resources`
                explain:
                  type:
                  - boolean
                  - string
                  - "null"
                  description: Also list every definition of each variable, winner first
                hash_behaviour:
                  type:
                  - string
                  - "null"
                  enum:
                  - replace
                  - merge
                  - null
                  description: "`replace` (default) takes the winning mapping whole and `merge` merges mappings, as Ansible's setting does"
                decode_json:
                  type:
                  - boolean
                  - string
                  - "null"
                  description: Turn strings that hold a JSON list or object, as `jsonencode` makes them, into real ones
                strict:
                  type:
                  - boolean
                  - array
                  - string
                  - "null"
                  items:
                    $ref: "#/components/schemas/WarningCode"
                  description: Fail on any warning, or only on those with the listed codes
              additionalProperties: false
            example:
              resources:
              - type: ansible_host
                name: www
                inventory_hostname: www
                vars:
                  foo: aaa
                  bar: bbb
              - type: ansible_host_var
                name: override
                inventory_hostname: www
                key: foo
                value: ccc
      security:
      - token: []
      - {}
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                type: object
                required:
                - hostvars
                - groupvars
                - groups
                - warnings
                properties:
                  hostvars:
                    $ref: "#/components/schemas/Variables"
                  groupvars:
                    $ref: "#/components/schemas/Variables"
                  groups:
                    $ref: "#/components/schemas/Groups"
                  warnings:
                    $ref: "#/components/schemas/Warnings"
                  explain:
                    type: object
                    required:
                    - hostvars
                    - groupvars
                    properties:
                      hostvars:
                        type: object
                        additionalProperties:
                          type: object
                          additionalProperties:
                            type: array
                            items:
                              type: object
                              required:
                              - source
                              - priority
                              properties:
                                source:
                                  type: string
                                state:
                                  type: string
                                priority:
                                  type: integer
                                value: {}
                                sensitive:
                                  const: true
                                  description: Stands for `value` where the state marks it sensitive
                                unknown:
                                  const: true
                                  description: Stands for `value` where a plan does not know it yet
                              additionalProperties: false
                      groupvars:
                        type: object
                        additionalProperties:
                          type: object
                          additionalProperties:
                            type: array
                            items:
                              type: object
                              required:
                              - source
                              - priority
                              properties:
                                source:
                                  type: string
                                state:
                                  type: string
                                priority:
                                  type: integer
                                value: {}
                                sensitive:
                                  const: true
                                  description: Stands for `value` where the state marks it sensitive
                                unknown:
                                  const: true
                                  description: Stands for `value` where a plan does not know it yet
                              additionalProperties: false
                    additionalProperties: false
                additionalProperties: false
              example:
                hostvars:
                  www:
                    foo: ccc
                    bar: bbb
                groupvars: {}
                groups:
                  all:
                  - www
                  ungrouped:
                  - www
                warnings: []
        "400":
          $ref: "#/components/responses/Error400"
        "401":
          $ref: "#/components/responses/Error401"
        "405":
          $ref: "#/components/responses/Error405"
        "408":
          $ref: "#/components/responses/Error408"
        "413":
          $ref: "#/components/responses/Error413"
        "415":
          $ref: "#/components/responses/Error415"
        "422":
          $ref: "#/components/responses/Error422"
        "500":
          $ref: "#/components/responses/Error500"
        "503":
          $ref: "#/components/responses/Error503"
  /inventory:
    post:
      operationId: inventory
      tags:
      - Jobs
      summary: An inventory's groups in declared order, and each host's effective variables
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - sources
              properties:
                sources:
                  type:
                  - array
                  items:
                    type: object
                    required: []
                    properties:
                      name:
                        type:
                        - string
                        - integer
                        - "null"
                        description: Labels messages, and for a file picks the parser as in Ansible
                      content:
                        type:
                        - string
                        - object
                        - "null"
                        description: A file's text
                      files:
                        type:
                        - object
                        - "null"
                        additionalProperties:
                          type:
                          - string
                          - object
                        description: A directory's files by relative path, such as `group_vars/all.yml`
                    additionalProperties: false
                  description: Files and directories, read in order like repeated `-i` options
                limit:
                  type:
                  - array
                  - string
                  - integer
                  - "null"
                  items:
                    type:
                    - string
                    - integer
                  description: A host pattern; only hosts that it also matches are kept
                explain:
                  type:
                  - boolean
                  - string
                  - "null"
                  description: Also list every definition of each variable, winner first
                hash_behaviour:
                  type:
                  - string
                  - "null"
                  enum:
                  - replace
                  - merge
                  - null
                  description: "`replace` (default) takes the winning mapping whole and `merge` merges mappings, as Ansible's setting does"
                decode_json:
                  type:
                  - boolean
                  - string
                  - "null"
                  description: Turn strings that hold a JSON list or object, as `jsonencode` makes them, into real ones
                skip_encrypted:
                  type:
                  - boolean
                  - string
                  - "null"
                  description: Leave out a vars file that is wholly vault-encrypted, with a warning, instead of failing
                strict:
                  type:
                  - boolean
                  - array
                  - string
                  - "null"
                  items:
                    $ref: "#/components/schemas/WarningCode"
                  description: Fail on any warning, or only on those with the listed codes
              additionalProperties: false
            example:
              sources:
              - name: hosts.ini
                content: |
                  [web]
                  web2
                  web1 port=8080

                  [db]
                  db[1:2]

                  [web:vars]
                  port=80
              limit: web
      security:
      - token: []
      - {}
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                type: object
                required:
                - groups
                - hostvars
                - warnings
                properties:
                  groups:
                    $ref: "#/components/schemas/Groups"
                  hostvars:
                    $ref: "#/components/schemas/Variables"
                  warnings:
                    $ref: "#/components/schemas/Warnings"
                  explain:
                    type: object
                    required:
                    - hostvars
                    properties:
                      hostvars:
                        type: object
                        additionalProperties:
                          type: object
                          additionalProperties:
                            type: array
                            items:
                              type: object
                              required:
                              - source
                              - line
                              - group
                              properties:
                                source:
                                  type: string
                                line:
                                  type:
                                  - integer
                                  - "null"
                                group:
                                  type:
                                  - string
                                  - "null"
                                resource:
                                  type: string
                                priority:
                                  type: integer
                                value: {}
                                sensitive:
                                  const: true
                                  description: Stands for `value` where the state marks it sensitive
                                unknown:
                                  const: true
                                  description: Stands for `value` where a plan does not know it yet
                              additionalProperties: false
                    additionalProperties: false
                additionalProperties: false
              example:
                groups:
                  all:
                  - web2
                  - web1
                  - db1
                  - db2
                  ungrouped: []
                  web:
                  - web2
                  - web1
                  db:
                  - db1
                  - db2
                hostvars:
                  web2:
                    port: 80
                  web1:
                    port: 8080
                warnings: []
        "400":
          $ref: "#/components/responses/Error400"
        "401":
          $ref: "#/components/responses/Error401"
        "405":
          $ref: "#/components/responses/Error405"
        "408":
          $ref: "#/components/responses/Error408"
        "413":
          $ref: "#/components/responses/Error413"
        "415":
          $ref: "#/components/responses/Error415"
        "422":
          $ref: "#/components/responses/Error422"
        "500":
          $ref: "#/components/responses/Error500"
        "503":
          $ref: "#/components/responses/Error503"
  /hosts:
    post:
      operationId: hosts
      tags:
      - Jobs
      summary: The hosts that a play would run on, in order and in batches
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - sources
              properties:
                sources:
                  type:
                  - array
                  items:
                    type: object
                    required: []
                    properties:
                      name:
                        type:
                        - string
                        - integer
                        - "null"
                        description: Labels messages, and for a file picks the parser as in Ansible
                      content:
                        type:
                        - string
                        - object
                        - "null"
                        description: A file's text
                      files:
                        type:
                        - object
                        - "null"
                        additionalProperties:
                          type:
                          - string
                          - object
                        description: A directory's files by relative path, such as `group_vars/all.yml`
                    additionalProperties: false
                  description: Files and directories, read in order like repeated `-i` options
                pattern:
                  type:
                  - array
                  - string
                  - integer
                  - "null"
                  items:
                    type:
                    - string
                    - integer
                  description: An Ansible host pattern, as in a play's `hosts`; `all` by default
                limit:
                  type:
                  - array
                  - string
                  - integer
                  - "null"
                  items:
                    type:
                    - string
                    - integer
                  description: A host pattern; only hosts that it also matches are kept
                order:
                  type:
                  - string
                  - "null"
                  enum:
                  - inventory
                  - reverse_inventory
                  - sorted
                  - reverse_sorted
                  - natural
                  - shuffle
                  - null
                  description: As in a play; `inventory` by default. `natural` puts web2 before web10, and `shuffle` needs a seed
                seed:
                  type:
                  - string
                  - integer
                  - "null"
                  description: Any integer or string; the same seed always gives the same shuffle
                serial:
                  type:
                  - number
                  - string
                  - boolean
                  - array
                  - "null"
                  items:
                    type:
                    - number
                    - string
                    - boolean
                  description: "The size of each batch, as in a play: a count, a percentage, or a list of them whose last item repeats"
                strict:
                  type:
                  - boolean
                  - array
                  - string
                  - "null"
                  items:
                    $ref: "#/components/schemas/WarningCode"
                  description: Fail on any warning, or only on those with the listed codes
              additionalProperties: false
            example:
              sources:
              - name: hosts.ini
                content: |
                  [web]
                  web2
                  web1 port=8080

                  [db]
                  db[1:2]

                  [web:vars]
                  port=80
              pattern: web
              serial: 50%
      security:
      - token: []
      - {}
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                type: object
                required:
                - hosts
                - batches
                - warnings
                properties:
                  hosts:
                    type: array
                    items:
                      type: string
                  batches:
                    type: array
                    items:
                      type: array
                      items:
                        type: string
                  warnings:
                    $ref: "#/components/schemas/Warnings"
                additionalProperties: false
              example:
                hosts:
                - web2
                - web1
                batches:
                - - web2
                - - web1
                warnings: []
        "400":
          $ref: "#/components/responses/Error400"
        "401":
          $ref: "#/components/responses/Error401"
        "405":
          $ref: "#/components/responses/Error405"
        "408":
          $ref: "#/components/responses/Error408"
        "413":
          $ref: "#/components/responses/Error413"
        "415":
          $ref: "#/components/responses/Error415"
        "422":
          $ref: "#/components/responses/Error422"
        "500":
          $ref: "#/components/responses/Error500"
        "503":
          $ref: "#/components/responses/Error503"
  /inventories:
    get:
      operationId: list_mounts
      tags:
      - Mounted inventories
      summary: The mounted inventories, each with its last reload error
      security:
      - token: []
      - {}
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                type: object
                required:
                - inventories
                properties:
                  inventories:
                    type: array
                    items:
                      type: object
                      required:
                      - name
                      - digest
                      - hosts
                      - exposes_vars
                      - error
                      properties:
                        name:
                          type: string
                        digest:
                          type: string
                        hosts:
                          type: integer
                        exposes_vars:
                          type: boolean
                        error:
                          oneOf:
                          - type: "null"
                          - $ref: "#/components/schemas/Error"
                      additionalProperties: false
                additionalProperties: false
          headers:
            ETag:
              description: The same on every replica.
              schema:
                type: string
            X-Inventory-Stale:
              description: Present while an older version than the files is served.
              schema:
                type: string
        "304":
          description: "`If-None-Match` holds the current ETag."
        "401":
          $ref: "#/components/responses/Error401"
        "405":
          $ref: "#/components/responses/Error405"
  "/inventories/{name}":
    get:
      operationId: mounted_inventory
      tags:
      - Mounted inventories
      summary: As /inventory, but only `groups` unless --expose-vars names the mount
      parameters:
      - name: name
        in: path
        required: true
        description: The name given to `--inventory`
        schema:
          type: string
        example: prod
      - name: limit
        in: query
        required: false
        description: A host pattern; only hosts that it also matches are kept
        schema:
          type: string
      - name: explain
        in: query
        required: false
        description: Also list every definition of each variable, winner first
        schema:
          type: boolean
      - name: hash_behaviour
        in: query
        required: false
        description: "`replace` (default) takes the winning mapping whole and `merge` merges mappings, as Ansible's setting does"
        schema:
          type: string
          enum:
          - replace
          - merge
      - name: decode_json
        in: query
        required: false
        description: Turn strings that hold a JSON list or object, as `jsonencode` makes them, into real ones
        schema:
          type: boolean
      - name: skip_encrypted
        in: query
        required: false
        description: Leave out a vars file that is wholly vault-encrypted, with a warning, instead of failing
        schema:
          type: boolean
      - name: strict
        in: query
        required: false
        description: Fail on any warning, or only on those with the listed codes
        schema:
          type: string
      security:
      - token: []
      - {}
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                type: object
                required:
                - groups
                properties:
                  groups:
                    $ref: "#/components/schemas/Groups"
                  hostvars:
                    $ref: "#/components/schemas/Variables"
                  warnings:
                    $ref: "#/components/schemas/Warnings"
                  explain:
                    type: object
                    required:
                    - hostvars
                    properties:
                      hostvars:
                        type: object
                        additionalProperties:
                          type: object
                          additionalProperties:
                            type: array
                            items:
                              type: object
                              required:
                              - source
                              - line
                              - group
                              properties:
                                source:
                                  type: string
                                line:
                                  type:
                                  - integer
                                  - "null"
                                group:
                                  type:
                                  - string
                                  - "null"
                                resource:
                                  type: string
                                priority:
                                  type: integer
                                value: {}
                                sensitive:
                                  const: true
                                  description: Stands for `value` where the state marks it sensitive
                                unknown:
                                  const: true
                                  description: Stands for `value` where a plan does not know it yet
                              additionalProperties: false
                    additionalProperties: false
                additionalProperties: false
              example:
                groups:
                  all:
                  - web2
                  - web1
                  - db1
                  - db2
                  ungrouped: []
                  web:
                  - web2
                  - web1
                  db:
                  - db1
                  - db2
          headers:
            ETag:
              description: The same on every replica.
              schema:
                type: string
            X-Inventory-Stale:
              description: Present while an older version than the files is served.
              schema:
                type: string
        "304":
          description: "`If-None-Match` holds the current ETag."
        "400":
          $ref: "#/components/responses/Error400"
        "401":
          $ref: "#/components/responses/Error401"
        "403":
          $ref: "#/components/responses/Error403"
        "404":
          $ref: "#/components/responses/Error404"
        "405":
          $ref: "#/components/responses/Error405"
        "408":
          $ref: "#/components/responses/Error408"
        "413":
          $ref: "#/components/responses/Error413"
        "415":
          $ref: "#/components/responses/Error415"
        "422":
          $ref: "#/components/responses/Error422"
        "500":
          $ref: "#/components/responses/Error500"
        "503":
          $ref: "#/components/responses/Error503"
  "/inventories/{name}/hosts":
    get:
      operationId: mounted_hosts
      tags:
      - Mounted inventories
      summary: As /hosts
      parameters:
      - name: name
        in: path
        required: true
        description: The name given to `--inventory`
        schema:
          type: string
        example: prod
      - name: pattern
        in: query
        required: false
        description: An Ansible host pattern, as in a play's `hosts`; `all` by default
        schema:
          type: string
        example: web
      - name: limit
        in: query
        required: false
        description: A host pattern; only hosts that it also matches are kept
        schema:
          type: string
      - name: order
        in: query
        required: false
        description: As in a play; `inventory` by default. `natural` puts web2 before web10, and `shuffle` needs a seed
        schema:
          type: string
          enum:
          - inventory
          - reverse_inventory
          - sorted
          - reverse_sorted
          - natural
          - shuffle
      - name: seed
        in: query
        required: false
        description: Any integer or string; the same seed always gives the same shuffle
        schema:
          type: string
      - name: serial
        in: query
        required: false
        description: "The size of each batch, as in a play: a count, a percentage, or a list of them whose last item repeats"
        schema:
          type: string
        example: "1"
      - name: strict
        in: query
        required: false
        description: Fail on any warning, or only on those with the listed codes
        schema:
          type: string
      security:
      - token: []
      - {}
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                type: object
                required:
                - hosts
                - batches
                - warnings
                properties:
                  hosts:
                    type: array
                    items:
                      type: string
                  batches:
                    type: array
                    items:
                      type: array
                      items:
                        type: string
                  warnings:
                    $ref: "#/components/schemas/Warnings"
                additionalProperties: false
              example:
                hosts:
                - web2
                - web1
                batches:
                - - web2
                - - web1
                warnings: []
          headers:
            ETag:
              description: The same on every replica.
              schema:
                type: string
            X-Inventory-Stale:
              description: Present while an older version than the files is served.
              schema:
                type: string
        "304":
          description: "`If-None-Match` holds the current ETag."
        "400":
          $ref: "#/components/responses/Error400"
        "401":
          $ref: "#/components/responses/Error401"
        "404":
          $ref: "#/components/responses/Error404"
        "405":
          $ref: "#/components/responses/Error405"
        "408":
          $ref: "#/components/responses/Error408"
        "413":
          $ref: "#/components/responses/Error413"
        "415":
          $ref: "#/components/responses/Error415"
        "422":
          $ref: "#/components/responses/Error422"
        "500":
          $ref: "#/components/responses/Error500"
        "503":
          $ref: "#/components/responses/Error503"
  "/inventories/{name}/dist-sort":
    get:
      operationId: mounted_dist_sort
      tags:
      - Mounted inventories
      summary: As /dist-sort, with patterns for the lists
      parameters:
      - name: name
        in: path
        required: true
        description: The name given to `--inventory`
        schema:
          type: string
        example: prod
      - name: value_to_lookup
        in: query
        required: true
        description: The host that asks
        schema:
          type: string
        example: web1
      - name: ref_pattern
        in: query
        required: true
        description: A host pattern for all hosts that ask
        schema:
          type: string
        example: web
      - name: src_pattern
        in: query
        required: true
        description: A host pattern for the servers
        schema:
          type: string
        example: db
      - name: sort_modifier
        in: query
        required: false
        description: "An integer of any size: `rotate` adds it to the host's position, and for `balanced` it picks the arrangement"
        schema:
          type: integer
      - name: strategy
        in: query
        required: false
        description: "`rotate` (default) is the dist_sort module's rule; `balanced` also evens out failover, and moves few hosts"
        schema:
          type: string
          enum:
          - rotate
          - balanced
      - name: strict
        in: query
        required: false
        description: Fail on any warning, or only on those with the listed codes
        schema:
          type: string
      security:
      - token: []
      - {}
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                type: object
                required:
                - changed
                - sorted_list
                properties:
                  changed:
                    type: boolean
                  sorted_list:
                    $ref: "#/components/schemas/Servers"
                additionalProperties: false
              example:
                changed: true
                sorted_list:
                - db2
                - db1
          headers:
            ETag:
              description: The same on every replica.
              schema:
                type: string
            X-Inventory-Stale:
              description: Present while an older version than the files is served.
              schema:
                type: string
        "304":
          description: "`If-None-Match` holds the current ETag."
        "400":
          $ref: "#/components/responses/Error400"
        "401":
          $ref: "#/components/responses/Error401"
        "404":
          $ref: "#/components/responses/Error404"
        "405":
          $ref: "#/components/responses/Error405"
        "408":
          $ref: "#/components/responses/Error408"
        "413":
          $ref: "#/components/responses/Error413"
        "415":
          $ref: "#/components/responses/Error415"
        "422":
          $ref: "#/components/responses/Error422"
        "500":
          $ref: "#/components/responses/Error500"
        "503":
          $ref: "#/components/responses/Error503"
  "/inventories/{name}/dist-sort/batch":
    post:
      operationId: mounted_dist_sort_batch
      tags:
      - Mounted inventories
      summary: As /dist-sort/batch, where a pattern may stand for either list
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: []
              properties:
                ref_pattern:
                  type:
                  - array
                  - string
                  - integer
                  - "null"
                  items:
                    type:
                    - string
                    - integer
                  description: A host pattern for all hosts that ask
                src_pattern:
                  type:
                  - array
                  - string
                  - integer
                  - "null"
                  items:
                    type:
                    - string
                    - integer
                  description: A host pattern for the servers
                ref_list:
                  type:
                  - array
                  - string
                  - integer
                  - "null"
                  items:
                    type:
                    - string
                    - integer
                  description: All hosts that ask, as a list or separated by commas
                src_list:
                  type:
                  - array
                  - string
                  - integer
                  - "null"
                  items:
                    type:
                    - string
                    - integer
                  description: The servers, as a list or a delimited string; the answer has the same form
                delimiter:
                  type:
                  - string
                  - integer
                  - "null"
                  description: What separates the servers in a string; a comma by default
                sort_modifier:
                  type:
                  - integer
                  - string
                  - "null"
                  pattern: ^\s*[-+]?[0-9]+(_[0-9]+)*\s*$
                  description: "An integer of any size: `rotate` adds it to the host's position, and for `balanced` it picks the arrangement"
                strategy:
                  type:
                  - string
                  - "null"
                  enum:
                  - rotate
                  - balanced
                  - null
                  description: "`rotate` (default) is the dist_sort module's rule; `balanced` also evens out failover, and moves few hosts"
                weights:
                  type:
                  - object
                  - "null"
                  additionalProperties:
                    type:
                    - integer
                    - string
                    pattern: ^\s*[-+]?[0-9]+(_[0-9]+)*\s*$
                  description: "For `balanced`: each server's share of the hosts, 1 by default; 0 drains a server"
                zones:
                  type:
                  - object
                  - "null"
                  additionalProperties:
                    type:
                    - string
                    - integer
                  description: "For `balanced`: the zones of hosts and servers; a host tries its own zone first"
                strict:
                  type:
                  - boolean
                  - array
                  - string
                  - "null"
                  items:
                    $ref: "#/components/schemas/WarningCode"
                  description: Fail on any warning, or only on those with the listed codes
              additionalProperties: false
            example:
              ref_pattern: web
              src_pattern: db
      parameters:
      - name: name
        in: path
        required: true
        description: The name given to `--inventory`
        schema:
          type: string
        example: prod
      security:
      - token: []
      - {}
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                type: object
                required:
                - changed
                - sorted_lists
                - first_choices
                properties:
                  changed:
                    type: boolean
                  sorted_lists:
                    type: object
                    additionalProperties:
                      $ref: "#/components/schemas/Servers"
                  first_choices:
                    type: object
                    additionalProperties:
                      type: integer
                additionalProperties: false
              example:
                changed: true
                sorted_lists:
                  web2:
                  - db1
                  - db2
                  web1:
                  - db2
                  - db1
                first_choices:
                  db1: 1
                  db2: 1
          headers:
            ETag:
              description: The same on every replica.
              schema:
                type: string
            X-Inventory-Stale:
              description: Present while an older version than the files is served.
              schema:
                type: string
        "304":
          description: "`If-None-Match` holds the current ETag."
        "400":
          $ref: "#/components/responses/Error400"
        "401":
          $ref: "#/components/responses/Error401"
        "404":
          $ref: "#/components/responses/Error404"
        "405":
          $ref: "#/components/responses/Error405"
        "408":
          $ref: "#/components/responses/Error408"
        "413":
          $ref: "#/components/responses/Error413"
        "415":
          $ref: "#/components/responses/Error415"
        "422":
          $ref: "#/components/responses/Error422"
        "500":
          $ref: "#/components/responses/Error500"
        "503":
          $ref: "#/components/responses/Error503"
  /health:
    get:
      operationId: health
      tags:
      - Operations
      summary: Whether the server is alive
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                type: object
                required:
                - status
                properties:
                  status:
                    const: ok
                additionalProperties: false
              example:
                status: ok
        "405":
          $ref: "#/components/responses/Error405"
  /ready:
    get:
      operationId: ready
      tags:
      - Operations
      summary: Whether it wants requests; fails once it is draining
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                type: object
                required:
                - status
                properties:
                  status:
                    const: ok
                additionalProperties: false
              example:
                status: ok
        "405":
          $ref: "#/components/responses/Error405"
        "503":
          $ref: "#/components/responses/Error503"
  /metrics:
    get:
      operationId: metrics
      tags:
      - Operations
      summary: Metrics for Prometheus
      responses:
        "200":
          description: The answer.
          content:
            application/openmetrics-text:
              schema:
                type: string
        "405":
          $ref: "#/components/responses/Error405"
  /openapi.yaml:
    get:
      operationId: openapi
      tags:
      - Operations
      summary: This document
      responses:
        "200":
          description: The answer.
          content:
            application/yaml:
              schema: {}
        "405":
          $ref: "#/components/responses/Error405"
  /docs:
    get:
      operationId: docs
      tags:
      - Operations
      summary: This document as an interactive page
      responses:
        "200":
          description: The answer.
          content:
            text/html:
              schema:
                type: string
        "405":
          $ref: "#/components/responses/Error405"
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
  responses:
    Error400:
      description: |-
        - `invalid_json`: The body is not a JSON object.
        - `invalid_body`: The body broke off, or claims to be gzip and is not.
        - `missing_field`: A required field is absent or null.
        - `invalid_field`: A field has the wrong type, or a value outside its choices.
        - `unknown_field`: The request has a field that this route does not know.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
          example:
            failed: true
            msg: the cause
            stderr: the cause
            code: invalid_json
    Error401:
      description: "- `unauthorized`: The bearer token is missing or wrong."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
          example:
            failed: true
            msg: the cause
            stderr: the cause
            code: unauthorized
    Error403:
      description: "- `vars_not_exposed`: `explain` was asked of a mount that `--expose-vars` does not name."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
          example:
            failed: true
            msg: the cause
            stderr: the cause
            code: vars_not_exposed
    Error404:
      description: |-
        - `not_found`: No route has this path.
        - `unknown_inventory`: No inventory is mounted under this name.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
          example:
            failed: true
            msg: the cause
            stderr: the cause
            code: not_found
    Error405:
      description: "- `method_not_allowed`: The route exists, but not for this method."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
          example:
            failed: true
            msg: the cause
            stderr: the cause
            code: method_not_allowed
    Error408:
      description: "- `body_timeout`: The body did not arrive within `--body-timeout`, or stalled while others needed its memory."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
          example:
            failed: true
            msg: the cause
            stderr: the cause
            code: body_timeout
    Error413:
      description: "- `body_too_large`: The body, after gzip decoding, is past `--max-body`."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
          example:
            failed: true
            msg: the cause
            stderr: the cause
            code: body_too_large
    Error415:
      description: "- `unsupported_encoding`: The body has a `Content-Encoding` other than gzip."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
          example:
            failed: true
            msg: the cause
            stderr: the cause
            code: unsupported_encoding
    Error422:
      description: |-
        - `invalid_modifier`: `sort_modifier` is not an integer.
        - `value_not_found`: The host or variable asked about is not there.
        - `empty_delimiter`: `delimiter` is the empty string.
        - `list_as_string`: A list arrived spelt as a string, such as `"['a', 'b']"`.
        - `url_as_list`: `src_list` is one URL that holds several servers.
        - `invalid_servers`: `balanced` was given no server, or one server twice.
        - `invalid_weights`: `weights` names an unknown server, is all 0, or came with `rotate`.
        - `invalid_zones`: `zones` names something unknown, or came with `rotate`.
        - `group_cycle`: A group contains itself, directly or through others.
        - `reserved_group`: A resource names a group `_meta`, which inventory JSON cannot hold.
        - `invalid_state`: A document is not usable Terraform state.
        - `unknown_until_apply`: A plan does not yet know a name, a key or a priority.
        - `invalid_source`: An inventory or vars file is broken or cannot be read.
        - `encrypted_file`: A whole file is encrypted with Ansible Vault.
        - `invalid_pattern`: A host pattern is malformed, or its subscript is out of range.
        - `no_hosts`: `limit`, `ref_pattern` or `src_pattern` leaves no hosts.
        - `limit_exceeded`: The job is past a limit; the message names it.
        - `strict_warning`: `strict` turned a warning into an error.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
          example:
            failed: true
            msg: Failed Process
            stderr: the cause
            code: invalid_modifier
    Error500:
      description: "- `internal`: A fault in hostorder; please report it."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
          example:
            failed: true
            msg: the cause
            stderr: the cause
            code: internal
    Error503:
      description: |-
        - `overloaded`: The server has no room for this request now; retry it.
        - `draining`: From `/ready` only: the server is shutting down.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
          example:
            failed: true
            msg: the cause
            stderr: the cause
            code: overloaded
      headers:
        Retry-After:
          description: Seconds to wait.
          required: true
          schema:
            type: integer
  schemas:
    Error:
      type: object
      required:
      - failed
      - msg
      - stderr
      - code
      properties:
        failed:
          const: true
        msg:
          type: string
          description: "`Failed Process` for a 422, and otherwise the cause"
        stderr:
          type: string
          description: The cause
        code:
          type: string
          enum:
          - invalid_json
          - invalid_body
          - missing_field
          - invalid_field
          - unknown_field
          - unauthorized
          - vars_not_exposed
          - not_found
          - unknown_inventory
          - method_not_allowed
          - body_timeout
          - body_too_large
          - unsupported_encoding
          - invalid_modifier
          - value_not_found
          - empty_delimiter
          - list_as_string
          - url_as_list
          - invalid_servers
          - invalid_weights
          - invalid_zones
          - group_cycle
          - reserved_group
          - invalid_state
          - unknown_until_apply
          - invalid_source
          - encrypted_file
          - invalid_pattern
          - no_hosts
          - limit_exceeded
          - strict_warning
          - internal
          - overloaded
          - draining
        field:
          type: string
          description: The path of the field at fault, such as `resources[2].key`
        source:
          type: string
        line:
          type: integer
        hint:
          type: string
        warnings:
          $ref: "#/components/schemas/Warnings"
        value_to_lookup:
          type: string
          description: This and the next four are echoed by a 422 from /dist-sort
        ref_list:
          $ref: "#/components/schemas/Servers"
        src_list:
          $ref: "#/components/schemas/Servers"
        delimiter:
          type: string
        sort_modifier: {}
      additionalProperties: false
    Warnings:
      type: array
      items:
        type: object
        required:
        - code
        - msg
        properties:
          code:
            $ref: "#/components/schemas/WarningCode"
          msg:
            type: string
          source:
            type: string
          line:
            type: integer
        additionalProperties: false
    WarningCode:
      type: string
      enum:
      - priority_tie
      - priority_overruled
      - no_ansible_resources
      - undeclared_target
      - unknown_value
      - lossy_number
      - not_finite
      - comma_list
      - value_cut
      - comment_in_value
      - backslash_dropped
      - port_ignored
      - priority_ignored
      - unread_vars
      - encrypted_skipped
      - duplicate_key
      - name_clash
      - variable_as_host
      - empty_range
      - children_order
      - ignored_key
      - folded_hosts
      - read_as_ini
      - stray_file
      - empty_source
      - ungrouped_nested
      - no_match
      - stale_inventory
      description: |-
        - `priority_tie`: Two resources give different values at the winning priority; the later one wins.
        - `priority_overruled`: A later state beats a higher priority in an earlier one, as it does in Ansible.
        - `no_ansible_resources`: A state has resources, but none of the four Ansible types.
        - `undeclared_target`: A `*_var` resource names a host or group that nothing else mentions.
        - `unknown_value`: In a plan, the winning value is not known until apply; the key is left out.
        - `lossy_number`: A version, a code or a time is read as another number: `1.10`, `010`, `1:30`.
        - `not_finite`: Infinity or NaN, which JSON cannot hold, is given as a string.
        - `comma_list`: An INI value such as `1,2` is read as a list.
        - `value_cut`: An unquoted `#` inside a word ends an INI host line.
        - `comment_in_value`: What looks like a comment in `:vars` is part of the value.
        - `backslash_dropped`: An unquoted backslash on an INI host line disappears.
        - `port_ignored`: A `:port` on a later mention of a host has no effect.
        - `priority_ignored`: `ansible_group_priority` is not an integer, or stands where it has no effect.
        - `unread_vars`: Ansible never reads this vars file or directory.
        - `encrypted_skipped`: `skip_encrypted` left out a vault-encrypted file.
        - `duplicate_key`: A mapping repeats a key; the earlier value is lost.
        - `name_clash`: A host and a group share a name, so variables or a pattern go to the wrong one.
        - `variable_as_host`: A host's name holds `=`, or a `:` that is no part of an address: a variable has slipped onto a line of its own.
        - `empty_range`: A host range yields no hosts.
        - `children_order`: INI children attach in another order than listed, which changes the host order.
        - `ignored_key`: Ansible skips a YAML group or key.
        - `folded_hosts`: YAML lines without colons fold into one name.
        - `read_as_ini`: A file with the name of YAML or JSON is read as INI.
        - `stray_file`: Ansible reads a backup, a README, a script or a template in a directory as inventory.
        - `empty_source`: A source file holds nothing, or a state has no resources.
        - `ungrouped_nested`: `ungrouped` is a child of a group, which drops its hosts from the inventory.
        - `no_match`: A term of a pattern matches no host or group.
        - `stale_inventory`: Only under `strict`: a mount's files are broken or keep changing, and an older version is served.
    Servers:
      type:
      - string
      - array
      items:
        type: string
      description: In the form that `src_list` had
    Groups:
      type: object
      additionalProperties:
        type: array
        items:
          type: string
    Variables:
      type: object
      additionalProperties:
        type: object
        additionalProperties: {}
