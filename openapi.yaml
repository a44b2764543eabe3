openapi: "3.1.0"
info:
  title: hostorder
  version: "0.2.0"
  description: |-
    Deterministic server order, variable priority and host order for Ansible inventories.

    Equal requests get byte-identical replies. A body is JSON whatever its Content-Type says, and null means "not given". Every failure has the shape of Ansible's `fail_json`. The token is needed only if the server was started with one.
  license:
    name: Apache-2.0
    identifier: Apache-2.0
servers:
- url: '.'
tags:
- name: Jobs
  description: The request holds all of the input
- name: Mounted inventories
  description: The server has read the files, and follows them
- name: Operations
  description: For load balancers, monitoring and people
paths:
  /dist-sort:
    post:
      operationId: dist_sort
      tags:
      - Jobs
      summary: The order in which one host should try the servers
      security:
      - token: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/DistSortRequest"
            example:
              value_to_lookup: web2
              ref_list:
              - web1
              - web2
              - web3
              src_list: db1,db2,db3
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DistSortResponse"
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
      security:
      - token: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/DistSortBatchRequest"
            example:
              ref_list:
              - web1
              - web2
              src_list: db1,db2
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DistSortBatchResponse"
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
      security:
      - token: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/MergeVarsRequest"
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
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/MergeVarsResponse"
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
      security:
      - token: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/InventoryRequest"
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
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InventoryResponse"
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
      security:
      - token: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/HostsRequest"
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
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/HostsResponse"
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
  /rollout:
    post:
      operationId: rollout
      tags:
      - Jobs
      summary: The fewest batches that never take down more hosts than the rules allow
      security:
      - token: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/RolloutRequest"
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
              max_down:
              - hosts: web
                max: 50%
              - hosts: db
                max: 1
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RolloutResponse"
              example:
                batches:
                - - web2
                  - db1
                - - web1
                  - db2
                hosts:
                - web2
                - db1
                - web1
                - db2
                serial:
                - 2
                - 2
                at_least: 2
                limited_by: "max_down[0]: 2 hosts of web, 1 at a time"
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
  /plays:
    post:
      operationId: plays
      tags:
      - Jobs
      summary: The hosts of each play of a playbook, and the values that a host will see there
      security:
      - token: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PlaysRequest"
            example:
              project:
                files:
                  hosts.ini: |
                    [web]
                    web2
                    web1 port=8080

                    [db]
                    db[1:2]

                    [web:vars]
                    port=80
                  site.yml: |
                    - hosts: web
                      serial: 1
                      vars:
                        url: http://x:{{ port }}
                        pkg: '{{ ansible_pkg_mgr }}'
                inventory:
                - hosts.ini
              playbook: site.yml
              host: web2
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PlaysResponse"
              example:
                plays:
                - name: web
                  source: site.yml
                  line: 1
                  pattern: web
                  hosts:
                  - web2
                  - web1
                  batches:
                  - - web2
                  - - web1
                  vars:
                    port: 80
                    url: http://x:{{ port }}
                    pkg: "{{ ansible_pkg_mgr }}"
                  resolved:
                    url: http://x:80
                  unknown:
                    pkg: needs the fact ansible_pkg_mgr
                  explain:
                    port:
                    - layer: inventory
                      source: hosts.ini
                      line: 9
                      group: web
                      value: 80
                    url:
                    - layer: play_vars
                      source: site.yml
                      line: 4
                      group: null
                      value: http://x:{{ port }}
                    pkg:
                    - layer: play_vars
                      source: site.yml
                      line: 5
                      group: null
                      value: "{{ ansible_pkg_mgr }}"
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
  /diff:
    post:
      operationId: diff
      tags:
      - Jobs
      summary: What a change will do to the hosts, their groups and their variables
      security:
      - token: []
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/DiffRequest"
            example:
              before:
                sources:
                - name: hosts.ini
                  content: |-
                    [web]
                    web1
                    [web:vars]
                    port=80
              after:
                sources:
                - name: hosts.ini
                  content: |-
                    [web]
                    web1 port=8080
                    web2
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DiffResponse"
              example:
                changed: true
                affected:
                - web1
                - web2
                hosts:
                  added:
                  - web2
                  removed: []
                groups:
                  web:
                    added:
                    - web2
                    removed: []
                    reordered: false
                vars:
                - name: port
                  hosts:
                  - web1
                  before:
                    value: 80
                    source: hosts.ini
                    line: 4
                  after:
                    value: 8080
                    source: hosts.ini
                    line: 2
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
      parameters:
      - name: If-None-Match
        in: header
        description: The ETag of a reply that the caller has kept
        schema:
          type: string
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/MountsResponse"
          headers:
            ETag:
              description: The same on every replica
              schema:
                type: string
            X-Inventory-Stale:
              description: Present while an older version than the files is served
              schema:
                type: string
        "304":
          description: "`If-None-Match` holds the current ETag"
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
      security:
      - token: []
      - {}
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
        description: A host pattern; only these hosts appear in `hostvars` and `explain`. An empty one is refused
        schema:
          type: string
      - name: skip_encrypted
        in: query
        required: false
        description: Leave out a vars file that cannot be decrypted, with a warning, instead of failing
        schema:
          type: boolean
      - name: resolve
        in: query
        required: false
        description: Also give what each value that holds a template comes to, or why that is unknown
        schema:
          type: boolean
      - name: explain
        in: query
        required: false
        description: Also list every definition of each variable, winner first
        schema:
          type: boolean
      - name: hash_behaviour
        in: query
        required: false
        description: As Ansible's setting, which it overrides; `replace` by default
        schema:
          $ref: "#/components/schemas/HashBehaviour"
      - name: decode_json
        in: query
        required: false
        description: Turn strings that hold a JSON list or object, as `jsonencode` makes them, into real ones
        schema:
          type: boolean
      - name: strict
        in: query
        required: false
        description: "Fail on any warning but advice, or on those of a list: a `WarningCode`, `all`, or `!CODE` for an exception"
        schema:
          $ref: "#/components/schemas/Strict"
      - name: If-None-Match
        in: header
        description: The ETag of a reply that the caller has kept
        schema:
          type: string
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/MountedInventoryResponse"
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
              description: The same on every replica
              schema:
                type: string
            X-Inventory-Stale:
              description: Present while an older version than the files is served
              schema:
                type: string
        "304":
          description: "`If-None-Match` holds the current ETag"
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
      security:
      - token: []
      - {}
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
        description: "A host pattern; only hosts that it also matches are kept. An empty one is refused: if no host is left, skip the call"
        schema:
          type: string
      - name: order
        in: query
        required: false
        description: As in a play; `inventory` by default. `natural` puts web2 before web10, and `shuffle` needs a seed
        schema:
          $ref: "#/components/schemas/Order"
      - name: seed
        in: query
        required: false
        description: Any integer or string; the same seed always gives the same shuffle
        schema:
          type: string
      - name: serial
        in: query
        required: false
        description: "The size of each batch, as in a play: a count, a percentage such as `50%`, or a list of them whose last item repeats. A count of 0 or less and an empty list set no limit: they take all hosts that are left"
        schema:
          type: string
        example: "1"
      - name: strict
        in: query
        required: false
        description: "Fail on any warning but advice, or on those of a list: a `WarningCode`, `all`, or `!CODE` for an exception"
        schema:
          $ref: "#/components/schemas/Strict"
      - name: If-None-Match
        in: header
        description: The ETag of a reply that the caller has kept
        schema:
          type: string
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/HostsResponse"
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
              description: The same on every replica
              schema:
                type: string
            X-Inventory-Stale:
              description: Present while an older version than the files is served
              schema:
                type: string
        "304":
          description: "`If-None-Match` holds the current ETag"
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
  "/inventories/{name}/dist-sort":
    get:
      operationId: mounted_dist_sort
      tags:
      - Mounted inventories
      summary: As /dist-sort, with patterns for the lists
      security:
      - token: []
      - {}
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
        description: "An integer of any size, or a string that spells one: `rotate` adds it to the host's position, and for `balanced` it picks the arrangement"
        schema:
          type: integer
      - name: strategy
        in: query
        required: false
        description: "`rotate` by default"
        schema:
          $ref: "#/components/schemas/Strategy"
      - name: count
        in: query
        required: false
        description: Keep only so many servers of each list
        schema:
          type: integer
          minimum: 1
      - name: weights
        in: query
        required: false
        description: "For `balanced`: `var:NAME` gives each server its weight, and one without that variable weighs 1"
        schema:
          $ref: "#/components/schemas/WeightLabel"
      - name: zones
        in: query
        required: false
        description: "For `balanced`: a label that gives hosts and servers their zones"
        schema:
          $ref: "#/components/schemas/Label"
      - name: skip_encrypted
        in: query
        required: false
        description: For a `var:` label, leave out a vars file that cannot be decrypted instead of failing
        schema:
          type: boolean
      - name: strict
        in: query
        required: false
        description: "Fail on any warning but advice, or on those of a list: a `WarningCode`, `all`, or `!CODE` for an exception"
        schema:
          $ref: "#/components/schemas/Strict"
      - name: If-None-Match
        in: header
        description: The ETag of a reply that the caller has kept
        schema:
          type: string
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DistSortResponse"
              example:
                changed: true
                sorted_list:
                - db2
                - db1
          headers:
            ETag:
              description: The same on every replica
              schema:
                type: string
            X-Inventory-Stale:
              description: Present while an older version than the files is served
              schema:
                type: string
        "304":
          description: "`If-None-Match` holds the current ETag"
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
  "/inventories/{name}/dist-sort/batch":
    post:
      operationId: mounted_dist_sort_batch
      tags:
      - Mounted inventories
      summary: As /dist-sort/batch, where a pattern may stand for either list
      security:
      - token: []
      - {}
      parameters:
      - name: name
        in: path
        required: true
        description: The name given to `--inventory`
        schema:
          type: string
        example: prod
      - name: If-None-Match
        in: header
        description: The ETag of a reply that the caller has kept
        schema:
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/MountedDistSortBatchRequest"
            example:
              ref_pattern: web
              src_pattern: db
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DistSortBatchResponse"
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
              description: The same on every replica
              schema:
                type: string
            X-Inventory-Stale:
              description: Present while an older version than the files is served
              schema:
                type: string
        "304":
          description: "`If-None-Match` holds the current ETag"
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
  "/inventories/{name}/rollout":
    post:
      operationId: mounted_rollout
      tags:
      - Mounted inventories
      summary: As /rollout
      security:
      - token: []
      - {}
      parameters:
      - name: name
        in: path
        required: true
        description: The name given to `--inventory`
        schema:
          type: string
        example: prod
      - name: If-None-Match
        in: header
        description: The ETag of a reply that the caller has kept
        schema:
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/RolloutOptions"
            example:
              max_down:
              - hosts: web
                max: 50%
              - hosts: db
                max: 1
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RolloutResponse"
              example:
                batches:
                - - web2
                  - db1
                - - web1
                  - db2
                hosts:
                - web2
                - db1
                - web1
                - db2
                serial:
                - 2
                - 2
                at_least: 2
                limited_by: "max_down[0]: 2 hosts of web, 1 at a time"
                warnings: []
          headers:
            ETag:
              description: The same on every replica
              schema:
                type: string
            X-Inventory-Stale:
              description: Present while an older version than the files is served
              schema:
                type: string
        "304":
          description: "`If-None-Match` holds the current ETag"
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
  /health:
    get:
      operationId: health
      tags:
      - Operations
      summary: Whether the server is alive
      security: []
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema:
                type: object
                required:
                - status
                properties:
                  status:
                    const: ok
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
      security: []
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema:
                type: object
                required:
                - status
                properties:
                  status:
                    const: ok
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
      security: []
      responses:
        "200":
          description: The answer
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
      security: []
      responses:
        "200":
          description: The answer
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
      security: []
      responses:
        "200":
          description: The answer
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
      description: "- `vars_not_exposed`: `explain`, `resolve` or a `var:` label was asked of a mount that does not allow it."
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
        - `invalid_zones`: `zones` names something unknown, spells one zone in two ways, or came with `rotate`.
        - `group_cycle`: A group contains itself, directly or through others.
        - `reserved_group`: A resource names a group `_meta`, which inventory JSON cannot hold.
        - `invalid_state`: A document is not usable Terraform state.
        - `unknown_until_apply`: A plan does not yet know a name, a key or a priority.
        - `invalid_source`: An inventory or vars file is broken or cannot be read.
        - `encrypted_file`: A file or value is encrypted with Ansible Vault, and there is no password, a wrong one, or it is damaged.
        - `invalid_setting`: A setting of Ansible is malformed, or asks for what hostorder does not do.
        - `invalid_pattern`: A host pattern is malformed, or its subscript is out of range.
        - `no_hosts`: `limit`, `ref_pattern` or `src_pattern` leaves no hosts.
        - `invalid_label`: A label gives no host a value, or gives a host none, two, or one that cannot be known or used.
        - `invalid_rule`: A rule, a stage or `down` has a term that matches nothing, or a host is both first and last.
        - `no_safe_rollout`: A rule of `max_down` leaves no room for a host to go down.
        - `change_too_large`: A diff is past `max_removed` or `max_affected`; the message has the figures.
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
          description: Seconds to wait
          required: true
          schema:
            type: integer
  schemas:
    Count:
      description: Keep only so many servers of each list
      anyOf:
      - type: integer
        minimum: 1
      - type: string
    DiffEncryptedFile:
      type: object
      properties:
        source:
          type: string
        hosts:
          $ref: "#/components/schemas/Names"
      required:
      - source
      - hosts
    DiffHosts:
      type: object
      properties:
        added:
          $ref: "#/components/schemas/Names"
        removed:
          $ref: "#/components/schemas/Names"
        unknown:
          $ref: "#/components/schemas/Names"
          description: "Where a plan has any: the addresses of the hosts whose names are not known until apply"
      required:
      - added
      - removed
    DiffMembers:
      type: object
      properties:
        added:
          $ref: "#/components/schemas/Names"
        removed:
          $ref: "#/components/schemas/Names"
        reordered:
          type: boolean
          description: Whether hosts that it has on both sides have changed places
        exists:
          type: boolean
          description: "For one without hosts that only one side has: whether that is the side after the change"
      required:
      - added
      - removed
      - reordered
    DiffPlay:
      type: object
      properties:
        name:
          type: string
        added:
          $ref: "#/components/schemas/Names"
        removed:
          $ref: "#/components/schemas/Names"
        reordered:
          type: boolean
          description: Whether hosts that it has on both sides have changed places
        exists:
          type: boolean
          description: "For one without hosts that only one side has: whether that is the side after the change"
      required:
      - name
      - added
      - removed
      - reordered
    DiffRequest:
      type: object
      description: |-
        Without `playbook`, the variables of playbooks, roles and `vars_files` are not compared. Tasks never are.
        A change to what is not compared affects no host
      properties:
        before:
          anyOf:
          - $ref: "#/components/schemas/DiffSide"
          - type: "null"
        after:
          anyOf:
          - $ref: "#/components/schemas/DiffSide"
          - type: "null"
        plan:
          anyOf:
          - $ref: "#/components/schemas/Document"
          - type: "null"
          description: "In place of both: the output of `terraform show -json PLAN`"
        limit:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: A host pattern; only the hosts that it matches on either side are compared. An empty one is refused
        explain:
          anyOf:
          - $ref: "#/components/schemas/Flag"
          - type: "null"
          description: Also list every definition of each variable, winner first
        hash_behaviour:
          anyOf:
          - $ref: "#/components/schemas/HashBehaviour"
          - type: "null"
          description: As Ansible's setting, which it overrides; `replace` by default
        decode_json:
          anyOf:
          - $ref: "#/components/schemas/Flag"
          - type: "null"
          description: Turn strings that hold a JSON list or object, as `jsonencode` makes them, into real ones
        strict:
          anyOf:
          - $ref: "#/components/schemas/Strict"
          - type: "null"
        playbook:
          anyOf:
          - $ref: "#/components/schemas/Name"
          - type: "null"
          description: "A path in both projects: compare what each of its plays sees. Without it, only the inventory and its `group_vars` and `host_vars` are compared"
        extra_vars:
          anyOf:
          - $ref: "#/components/schemas/ExtraVars"
          - type: "null"
        max_removed:
          anyOf:
          - $ref: "#/components/schemas/Most"
          - type: "null"
          description: Fail if more hosts are removed
        max_affected:
          anyOf:
          - $ref: "#/components/schemas/Most"
          - type: "null"
          description: Fail if more hosts are affected
      additionalProperties: false
    DiffResponse:
      type: object
      properties:
        changed:
          type: boolean
        affected:
          $ref: "#/components/schemas/Names"
          description: "The hosts that are new, or whose groups or variables differ: what to give to `--limit`, or to a rollout, unless it is empty"
        hosts:
          $ref: "#/components/schemas/DiffHosts"
        groups:
          type: object
          description: Those that differ; `all` only if it is reordered
          additionalProperties:
            $ref: "#/components/schemas/DiffMembers"
        plays:
          type: array
          items:
            $ref: "#/components/schemas/DiffPlay"
          description: "With `playbook`: the plays whose hosts differ"
        vars:
          type: array
          items:
            $ref: "#/components/schemas/DiffVariable"
          description: For the hosts on both sides. Those with the same change share an entry
        encrypted:
          type: array
          items:
            $ref: "#/components/schemas/DiffEncryptedFile"
          description: "Where there are any: files that differ and could not be decrypted"
        warnings:
          type: array
          items:
            $ref: "#/components/schemas/Warning"
      required:
      - changed
      - affected
      - hosts
      - groups
      - vars
      - warnings
    DiffSide:
      type: object
      description: One side of the change
      properties:
        sources:
          type:
          - array
          - "null"
          items:
            $ref: "#/components/schemas/Source"
          description: Files and directories, read in order like repeated `-i` options; or else `project`
        project:
          anyOf:
          - $ref: "#/components/schemas/Project"
          - type: "null"
      additionalProperties: false
    DiffValue:
      type: object
      properties:
        value: {}
        sensitive:
          type: boolean
          description: Stands for `value` where that was decrypted, or the state marks it sensitive
        unknown:
          type: boolean
          description: Stands for `value` where a plan does not know it yet, or only a running play does
        why:
          type: string
          description: "With `unknown`: the reason"
        template:
          description: "With `unknown`: the value as it is written"
        source:
          type:
          - string
          - "null"
          description: The place of the winning definition
        line:
          type:
          - integer
          - "null"
          format: uint32
          minimum: 0
        resource:
          type: string
          description: "In a state or a plan: the address of its resource"
        explain:
          type: array
          items:
            $ref: "#/components/schemas/PlayDefinition"
          description: "With `explain`: every definition, the winner first"
      description: A variable on one side of the change. It has exactly one of `value`, `sensitive` and `unknown`
      required:
      - source
      - line
    DiffVariable:
      type: object
      properties:
        name:
          type: string
        play:
          type: string
          description: "With `playbook`: the play that sees it"
        hosts:
          $ref: "#/components/schemas/Names"
        via:
          $ref: "#/components/schemas/Names"
          description: "Where the template is the same: the changed variables or groups behind it"
        before:
          anyOf:
          - $ref: "#/components/schemas/DiffValue"
          - type: "null"
          description: Null where it is not set
        after:
          anyOf:
          - $ref: "#/components/schemas/DiffValue"
          - type: "null"
      required:
      - name
      - hosts
      - before
      - after
    DistSortBatchRequest:
      type: object
      required:
      - ref_list
      - src_list
      properties:
        ref_list:
          $ref: "#/components/schemas/NameList"
          description: All hosts that ask, as a list or separated by commas
        src_list:
          $ref: "#/components/schemas/NameList"
          description: The servers, as a list or a delimited string; the answers have the same form
        delimiter:
          anyOf:
          - $ref: "#/components/schemas/Name"
          - type: "null"
          description: What separates the servers in a string; a comma by default
        sort_modifier:
          anyOf:
          - $ref: "#/components/schemas/SortModifier"
          - type: "null"
        strategy:
          anyOf:
          - $ref: "#/components/schemas/Strategy"
          - type: "null"
          description: "`rotate` by default"
        count:
          anyOf:
          - $ref: "#/components/schemas/Count"
          - type: "null"
        previous:
          anyOf:
          - $ref: "#/components/schemas/Previous"
          - type: "null"
        slack:
          anyOf:
          - $ref: "#/components/schemas/Slack"
          - type: "null"
        strict:
          anyOf:
          - $ref: "#/components/schemas/Strict"
          - type: "null"
        weights:
          anyOf:
          - $ref: "#/components/schemas/Weights"
          - type: "null"
        zones:
          anyOf:
          - $ref: "#/components/schemas/Zones"
          - type: "null"
      additionalProperties: false
    DistSortBatchResponse:
      type: object
      properties:
        changed:
          type: boolean
          description: Whether any answer differs from the list given, or with `previous` whether any is new or different
        sorted_lists:
          $ref: "#/components/schemas/SortedLists"
        first_choices:
          $ref: "#/components/schemas/FirstChoices"
        restart:
          type: array
          items:
            type: string
          description: "With `previous`: the hosts that had another list, in the order of `ref_list`"
        warnings:
          type: array
          items:
            $ref: "#/components/schemas/Warning"
          description: Only where there are any
      required:
      - changed
      - sorted_lists
      - first_choices
    DistSortRequest:
      type: object
      required:
      - value_to_lookup
      - ref_list
      - src_list
      properties:
        value_to_lookup:
          $ref: "#/components/schemas/Name"
          description: The host that asks
        ref_list:
          $ref: "#/components/schemas/NameList"
          description: All hosts that ask, as a list or separated by commas
        src_list:
          $ref: "#/components/schemas/NameList"
          description: The servers, as a list or a delimited string; the answer has the same form
        delimiter:
          anyOf:
          - $ref: "#/components/schemas/Name"
          - type: "null"
          description: What separates the servers in a string; a comma by default
        sort_modifier:
          anyOf:
          - $ref: "#/components/schemas/SortModifier"
          - type: "null"
        strategy:
          anyOf:
          - $ref: "#/components/schemas/Strategy"
          - type: "null"
          description: "`rotate` by default"
        count:
          anyOf:
          - $ref: "#/components/schemas/Count"
          - type: "null"
        previous:
          anyOf:
          - $ref: "#/components/schemas/Previous"
          - type: "null"
        slack:
          anyOf:
          - $ref: "#/components/schemas/Slack"
          - type: "null"
        strict:
          anyOf:
          - $ref: "#/components/schemas/Strict"
          - type: "null"
        weights:
          anyOf:
          - $ref: "#/components/schemas/Weights"
          - type: "null"
        zones:
          anyOf:
          - $ref: "#/components/schemas/Zones"
          - type: "null"
      additionalProperties: false
    DistSortResponse:
      type: object
      properties:
        changed:
          type: boolean
          description: Whether the answer differs from the list given, or with `previous` whether it is new or different
        sorted_list:
          $ref: "#/components/schemas/ServerList"
        restart:
          type: array
          items:
            type: string
          description: "With `previous`: this host if it had another list, and otherwise nobody"
      required:
      - changed
      - sorted_list
    Document:
      description: A file's text, or an object standing for its JSON
      anyOf:
      - type: string
      - type: object
        additionalProperties: true
    Error:
      type: object
      properties:
        failed:
          type: boolean
          description: Always true
        msg:
          type: string
          description: "`Failed Process` for a 422, and otherwise the cause"
        stderr:
          type: string
          description: The cause. Its wording may improve, so match on `code`
        code:
          description: What kind it is. A later release may add codes
          anyOf:
          - $ref: "#/components/schemas/ErrorCode"
          - type: string
        field:
          type: string
          description: The path of the field at fault, such as `resources[2].key`
        source:
          type: string
          description: The file at fault
        line:
          type: integer
          format: uint32
          minimum: 0
        hint:
          type: string
          description: What to do
        warnings:
          type: array
          items:
            $ref: "#/components/schemas/Warning"
          description: With `strict_warning`, the warnings that failed the job
        value_to_lookup:
          description: This and the next four are repeated by a 422 from /dist-sort, or are `********`
        ref_list: {}
        src_list: {}
        delimiter: {}
        sort_modifier: {}
      required:
      - failed
      - msg
      - stderr
      - code
      description: Every failure has this shape, which is Ansible's `fail_json` with a few additions.
    ErrorCode:
      description: |-
        A stable name for one kind of failure.

        - `invalid_json`: The body is not a JSON object.
        - `invalid_body`: The body broke off, or claims to be gzip and is not.
        - `missing_field`: A required field is absent or null.
        - `invalid_field`: A field has the wrong type, or a value outside its choices.
        - `unknown_field`: The request has a field that this route does not know.
        - `unauthorized`: The bearer token is missing or wrong.
        - `vars_not_exposed`: `explain`, `resolve` or a `var:` label was asked of a mount that does not allow it.
        - `not_found`: No route has this path.
        - `unknown_inventory`: No inventory is mounted under this name.
        - `method_not_allowed`: The route exists, but not for this method.
        - `body_timeout`: The body did not arrive within `--body-timeout`, or stalled while others needed its memory.
        - `body_too_large`: The body, after gzip decoding, is past `--max-body`.
        - `unsupported_encoding`: The body has a `Content-Encoding` other than gzip.
        - `invalid_modifier`: `sort_modifier` is not an integer.
        - `value_not_found`: The host or variable asked about is not there.
        - `empty_delimiter`: `delimiter` is the empty string.
        - `list_as_string`: A list arrived spelt as a string, such as `"['a', 'b']"`.
        - `url_as_list`: `src_list` is one URL that holds several servers.
        - `invalid_servers`: `balanced` was given no server, or one server twice.
        - `invalid_weights`: `weights` names an unknown server, is all 0, or came with `rotate`.
        - `invalid_zones`: `zones` names something unknown, spells one zone in two ways, or came with `rotate`.
        - `group_cycle`: A group contains itself, directly or through others.
        - `reserved_group`: A resource names a group `_meta`, which inventory JSON cannot hold.
        - `invalid_state`: A document is not usable Terraform state.
        - `unknown_until_apply`: A plan does not yet know a name, a key or a priority.
        - `invalid_source`: An inventory or vars file is broken or cannot be read.
        - `encrypted_file`: A file or value is encrypted with Ansible Vault, and there is no password, a wrong one, or it is damaged.
        - `invalid_setting`: A setting of Ansible is malformed, or asks for what hostorder does not do.
        - `invalid_pattern`: A host pattern is malformed, or its subscript is out of range.
        - `no_hosts`: `limit`, `ref_pattern` or `src_pattern` leaves no hosts.
        - `invalid_label`: A label gives no host a value, or gives a host none, two, or one that cannot be known or used.
        - `invalid_rule`: A rule, a stage or `down` has a term that matches nothing, or a host is both first and last.
        - `no_safe_rollout`: A rule of `max_down` leaves no room for a host to go down.
        - `change_too_large`: A diff is past `max_removed` or `max_affected`; the message has the figures.
        - `limit_exceeded`: The job is past a limit; the message names it.
        - `strict_warning`: `strict` turned a warning into an error.
        - `terraform_failed`: Inventory script only: Terraform failed, or the workspace does not exist.
        - `git_failed`: Command line only: git cannot give a revision, a submodule or a filtered file for `diff`.
        - `outside_repository`: Command line only: the change that `diff` was given newly leads outside the repository, or makes an inventory of a file that git ignores.
        - `play_would_differ`: Inventory script only: a play would not see the variables of the sources.
        - `cannot_serve`: Command line only: the server cannot start, or `health` cannot reach it.
        - `internal`: A fault in hostorder; please report it.
        - `overloaded`: The server has no room for this request now; retry it.
        - `draining`: From `/ready` only: the server is shutting down.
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
      - invalid_setting
      - invalid_pattern
      - no_hosts
      - invalid_label
      - invalid_rule
      - no_safe_rollout
      - change_too_large
      - limit_exceeded
      - strict_warning
      - terraform_failed
      - git_failed
      - outside_repository
      - play_would_differ
      - cannot_serve
      - internal
      - overloaded
      - draining
    ExtraVars:
      description: "Ansible's `-e`: variables, or a string such as `a=1 b=2` or `@vars.yml`, or a list of those in order"
      anyOf:
      - type: object
        additionalProperties: true
      - type: string
      - type: array
        items:
          anyOf:
          - type: object
            additionalProperties: true
          - type: string
    Files:
      description: A directory's files by relative path, such as `group_vars/all.yml`
      type: object
      additionalProperties:
        $ref: "#/components/schemas/Document"
    FirstChoices:
      type: object
      description: For each server, how many hosts try it first
      additionalProperties:
        type: integer
        format: uint
        minimum: 0
    Flag:
      description: A boolean, or `true`, `yes`, `false` or `no` as a string in any case
      anyOf:
      - type: boolean
      - type: string
    GroupResource:
      type: object
      description: A group, with its child groups and variables
      properties:
        type:
          type: string
          const: ansible_group
        inventory_group_name:
          $ref: "#/components/schemas/Name"
        children:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
        vars:
          anyOf:
          - $ref: "#/components/schemas/Vars"
          - type: "null"
        variable_priority:
          anyOf:
          - $ref: "#/components/schemas/Priority"
          - type: "null"
        name:
          anyOf:
          - $ref: "#/components/schemas/Name"
          - type: "null"
          description: A label; the resource's address is `type.name`
      required:
      - type
      - inventory_group_name
      additionalProperties: false
    GroupVarResource:
      type: object
      description: One variable of a group
      properties:
        type:
          type: string
          const: ansible_group_var
        inventory_group_name:
          $ref: "#/components/schemas/Name"
        key:
          $ref: "#/components/schemas/Name"
          description: The variable's name
        value:
          description: Any JSON, null included
        variable_priority:
          anyOf:
          - $ref: "#/components/schemas/Priority"
          - type: "null"
        name:
          anyOf:
          - $ref: "#/components/schemas/Name"
          - type: "null"
          description: A label; the resource's address is `type.name`
      required:
      - type
      - inventory_group_name
      - key
      - value
      additionalProperties: false
    Groups:
      type: object
      description: "Ansible's `groups`: each group's hosts, in declared order"
      additionalProperties:
        type: array
        items:
          type: string
    HashBehaviour:
      description: |-
        Ansible's setting of this name.

        - `replace`: The winner's value, whole.
        - `merge`: Mappings merge key by key, at any depth.
      type: string
      enum:
      - replace
      - merge
    HostNames:
      type: array
      items:
        type: string
      description: Hosts, in order
    HostResource:
      type: object
      description: A host, with its groups and variables
      properties:
        type:
          type: string
          const: ansible_host
        inventory_hostname:
          $ref: "#/components/schemas/Name"
        groups:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
        vars:
          anyOf:
          - $ref: "#/components/schemas/Vars"
          - type: "null"
        variable_priority:
          anyOf:
          - $ref: "#/components/schemas/Priority"
          - type: "null"
        name:
          anyOf:
          - $ref: "#/components/schemas/Name"
          - type: "null"
          description: A label; the resource's address is `type.name`
      required:
      - type
      - inventory_hostname
      additionalProperties: false
    HostVarResource:
      type: object
      description: One variable of a host
      properties:
        type:
          type: string
          const: ansible_host_var
        inventory_hostname:
          $ref: "#/components/schemas/Name"
        key:
          $ref: "#/components/schemas/Name"
          description: The variable's name
        value:
          description: Any JSON, null included
        variable_priority:
          anyOf:
          - $ref: "#/components/schemas/Priority"
          - type: "null"
        name:
          anyOf:
          - $ref: "#/components/schemas/Name"
          - type: "null"
          description: A label; the resource's address is `type.name`
      required:
      - type
      - inventory_hostname
      - key
      - value
      additionalProperties: false
    HostVars:
      type: object
      description: Each host's effective variables
      additionalProperties:
        type: object
        additionalProperties: true
    HostsRequest:
      type: object
      properties:
        sources:
          type:
          - array
          - "null"
          items:
            $ref: "#/components/schemas/Source"
          description: Files and directories, read in order like repeated `-i` options; or else `project`
        project:
          anyOf:
          - $ref: "#/components/schemas/Project"
          - type: "null"
        pattern:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: An Ansible host pattern, as in a play's `hosts`; `all` by default
        limit:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: "A host pattern; only hosts that it also matches are kept. An empty one is refused: if no host is left, skip the call"
        order:
          anyOf:
          - $ref: "#/components/schemas/Order"
          - type: "null"
          description: As in a play; `inventory` by default. `natural` puts web2 before web10, and `shuffle` needs a seed
        seed:
          anyOf:
          - $ref: "#/components/schemas/Name"
          - type: "null"
          description: Any integer or string; the same seed always gives the same shuffle
        serial:
          anyOf:
          - $ref: "#/components/schemas/Serial"
          - type: "null"
        strict:
          anyOf:
          - $ref: "#/components/schemas/Strict"
          - type: "null"
      additionalProperties: false
    HostsResponse:
      type: object
      properties:
        hosts:
          $ref: "#/components/schemas/HostNames"
        batches:
          type: array
          items:
            $ref: "#/components/schemas/HostNames"
          description: The same hosts, cut as `serial` cuts them
        warnings:
          type: array
          items:
            $ref: "#/components/schemas/Warning"
      required:
      - hosts
      - batches
      - warnings
    InventoryDefinition:
      type: object
      properties:
        source:
          type: string
          description: The file
        line:
          type:
          - integer
          - "null"
          format: uint32
          minimum: 0
          description: Null for a resource
        group:
          type:
          - string
          - "null"
          description: Null where it is set on the host
        resource:
          type: string
          description: The address of the resource in a state
        priority:
          type: integer
          format: int64
          description: That resource's `variable_priority`
        value: {}
        sensitive:
          type: boolean
          description: Stands for `value` where that was decrypted, or the state marks it sensitive
        unknown:
          type: boolean
          description: Stands for `value` where a plan does not know it yet, or only a running play does
      required:
      - source
      - line
      - group
      description: One place that sets a variable
    InventoryDefinitions:
      type: object
      description: For each host and each of its variables, every definition, the winner first
      additionalProperties:
        type: object
        additionalProperties:
          type: array
          items:
            $ref: "#/components/schemas/InventoryDefinition"
    InventoryExplanation:
      type: object
      properties:
        hostvars:
          $ref: "#/components/schemas/InventoryDefinitions"
      required:
      - hostvars
    InventoryRequest:
      type: object
      properties:
        sources:
          type:
          - array
          - "null"
          items:
            $ref: "#/components/schemas/Source"
          description: Files and directories, read in order like repeated `-i` options; or else `project`
        project:
          anyOf:
          - $ref: "#/components/schemas/Project"
          - type: "null"
        limit:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: A host pattern; only these hosts appear in `hostvars` and `explain`. An empty one is refused
        skip_encrypted:
          anyOf:
          - $ref: "#/components/schemas/Flag"
          - type: "null"
          description: Leave out a vars file that cannot be decrypted, with a warning, instead of failing
        resolve:
          anyOf:
          - $ref: "#/components/schemas/Flag"
          - type: "null"
          description: Also give what each value that holds a template comes to, or why that is unknown
        explain:
          anyOf:
          - $ref: "#/components/schemas/Flag"
          - type: "null"
          description: Also list every definition of each variable, winner first
        hash_behaviour:
          anyOf:
          - $ref: "#/components/schemas/HashBehaviour"
          - type: "null"
          description: As Ansible's setting, which it overrides; `replace` by default
        decode_json:
          anyOf:
          - $ref: "#/components/schemas/Flag"
          - type: "null"
          description: Turn strings that hold a JSON list or object, as `jsonencode` makes them, into real ones
        strict:
          anyOf:
          - $ref: "#/components/schemas/Strict"
          - type: "null"
      additionalProperties: false
    InventoryResponse:
      type: object
      properties:
        groups:
          $ref: "#/components/schemas/Groups"
        hostvars:
          $ref: "#/components/schemas/HostVars"
        warnings:
          type: array
          items:
            $ref: "#/components/schemas/Warning"
        explain:
          $ref: "#/components/schemas/InventoryExplanation"
        resolved:
          $ref: "#/components/schemas/ResolvedByHost"
        unknown:
          $ref: "#/components/schemas/UnknownByHost"
      required:
      - groups
      - hostvars
      - warnings
    Label:
      description: "Gives each host a value: `var:NAME`, `group:WILDCARD` or `children:GROUP`"
      type: string
    Layer:
      description: |-
        The kinds of place that set a variable in a play, from the lowest rank up. Those of the inventory interleave.

        - `role_defaults`: `defaults` of a role.
        - `inventory`: An inventory file, or a resource.
        - `group_vars`: `group_vars` beside a source.
        - `playbook_group_vars`: `group_vars` in the playbook directory.
        - `host_vars`: `host_vars` beside a source.
        - `playbook_host_vars`: `host_vars` in the playbook directory.
        - `group_by`: As a play runs: the variables of a group that `group_by` may put the host in.
        - `add_host`: As a play runs: `add_host`.
        - `play_vars`: `vars` of the play, or of an `import_playbook`.
        - `vars_prompt`: `vars_prompt` of the play.
        - `vars_files`: `vars_files` of the play.
        - `role_vars`: `vars` of a role: its directory of that name, or that keyword where the role is used.
        - `include_role`: As a play runs: the variables of a role that `include_role` brings.
        - `task_vars`: `vars` of a block or an import around the role.
        - `include_vars`: As a play runs: `include_vars`.
        - `set_fact`: As a play runs: `set_fact`.
        - `register`: As a play runs: `register`.
        - `role_params`: A parameter of a role.
        - `include_params`: `vars` of an `include_role` or an `include_tasks`.
        - `extra_vars`: `-e`.
      type: string
      enum:
      - role_defaults
      - inventory
      - group_vars
      - playbook_group_vars
      - host_vars
      - playbook_host_vars
      - group_by
      - add_host
      - play_vars
      - vars_prompt
      - vars_files
      - role_vars
      - include_role
      - task_vars
      - include_vars
      - set_fact
      - register
      - role_params
      - include_params
      - extra_vars
    Max:
      description: A count, a percentage (rounded down, but at least 1) or `minority`, of all such hosts of the inventory
      anyOf:
      - type: integer
        minimum: 0
      - type: string
    MergeVarsDefinition:
      type: object
      properties:
        source:
          type: string
          description: Its address
        state:
          type: string
          description: Its state, if there are several
        priority:
          type: integer
          format: int64
        value: {}
        sensitive:
          type: boolean
          description: Stands for `value` where that was decrypted, or the state marks it sensitive
        unknown:
          type: boolean
          description: Stands for `value` where a plan does not know it yet, or only a running play does
      required:
      - source
      - priority
      description: One resource that sets a variable
    MergeVarsDefinitions:
      type: object
      description: For each host or group and each of its variables, every definition, the winner first
      additionalProperties:
        type: object
        additionalProperties:
          type: array
          items:
            $ref: "#/components/schemas/MergeVarsDefinition"
    MergeVarsExplanation:
      type: object
      properties:
        hostvars:
          $ref: "#/components/schemas/MergeVarsDefinitions"
        groupvars:
          $ref: "#/components/schemas/MergeVarsDefinitions"
      required:
      - hostvars
      - groupvars
    MergeVarsRequest:
      type: object
      description: Has `resources`, `states` or both
      properties:
        resources:
          type:
          - array
          - "null"
          items:
            $ref: "#/components/schemas/Resource"
          description: Resources of the four Ansible types. The higher priority wins, and on a tie the later one
        states:
          type:
          - array
          - "null"
          items:
            $ref: "#/components/schemas/Document"
          description: Terraform or OpenTofu states, `show -json` outputs or plans, applied in order and before `resources`
        explain:
          anyOf:
          - $ref: "#/components/schemas/Flag"
          - type: "null"
          description: Also list every definition of each variable, winner first
        hash_behaviour:
          anyOf:
          - $ref: "#/components/schemas/HashBehaviour"
          - type: "null"
          description: As Ansible's setting, which it overrides; `replace` by default
        decode_json:
          anyOf:
          - $ref: "#/components/schemas/Flag"
          - type: "null"
          description: Turn strings that hold a JSON list or object, as `jsonencode` makes them, into real ones
        strict:
          anyOf:
          - $ref: "#/components/schemas/Strict"
          - type: "null"
      additionalProperties: false
    MergeVarsResponse:
      type: object
      properties:
        hostvars:
          $ref: "#/components/schemas/OwnVars"
          description: For every host
        groupvars:
          $ref: "#/components/schemas/OwnVars"
          description: For every group that has any
        groups:
          $ref: "#/components/schemas/Groups"
        warnings:
          type: array
          items:
            $ref: "#/components/schemas/Warning"
        explain:
          $ref: "#/components/schemas/MergeVarsExplanation"
      required:
      - hostvars
      - groupvars
      - groups
      - warnings
    Most:
      description: A count, or a percentage of the hosts before the change
      anyOf:
      - type: integer
        minimum: 0
      - type: string
    Mount:
      type: object
      properties:
        name:
          type: string
        digest:
          type: string
          description: Of the files that the served version was read from, and of which vaults in them were opened
        hosts:
          type: integer
          format: uint
          minimum: 0
        exposes_vars:
          type: boolean
        error:
          anyOf:
          - $ref: "#/components/schemas/Error"
          - type: "null"
          description: Why an older version than the files is served, if one is
      required:
      - name
      - digest
      - hosts
      - exposes_vars
      - error
    MountedDistSortBatchRequest:
      type: object
      properties:
        ref_pattern:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: A host pattern for all hosts that ask; or else `ref_list`
        src_pattern:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: A host pattern for the servers; or else `src_list`
        ref_list:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: All hosts that ask, as a list or separated by commas
        src_list:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: The servers, as a list or a delimited string; the answers have the same form
        delimiter:
          anyOf:
          - $ref: "#/components/schemas/Name"
          - type: "null"
          description: What separates the servers in a string; a comma by default
        sort_modifier:
          anyOf:
          - $ref: "#/components/schemas/SortModifier"
          - type: "null"
        strategy:
          anyOf:
          - $ref: "#/components/schemas/Strategy"
          - type: "null"
          description: "`rotate` by default"
        count:
          anyOf:
          - $ref: "#/components/schemas/Count"
          - type: "null"
        previous:
          anyOf:
          - $ref: "#/components/schemas/Previous"
          - type: "null"
        slack:
          anyOf:
          - $ref: "#/components/schemas/Slack"
          - type: "null"
        strict:
          anyOf:
          - $ref: "#/components/schemas/Strict"
          - type: "null"
        weights:
          anyOf:
          - $ref: "#/components/schemas/WeightsOrLabel"
          - type: "null"
        zones:
          anyOf:
          - $ref: "#/components/schemas/ZonesOrLabel"
          - type: "null"
        skip_encrypted:
          anyOf:
          - $ref: "#/components/schemas/Flag"
          - type: "null"
          description: For a `var:` label, leave out a vars file that cannot be decrypted, with a warning, instead of failing
      additionalProperties: false
    MountedInventoryResponse:
      type: object
      properties:
        groups:
          $ref: "#/components/schemas/Groups"
        hostvars:
          $ref: "#/components/schemas/HostVars"
        warnings:
          type: array
          items:
            $ref: "#/components/schemas/Warning"
        explain:
          $ref: "#/components/schemas/InventoryExplanation"
        resolved:
          $ref: "#/components/schemas/ResolvedByHost"
        unknown:
          $ref: "#/components/schemas/UnknownByHost"
      required:
      - groups
      description: Only `groups`, unless --expose-vars names the mount
    MountsResponse:
      type: object
      properties:
        inventories:
          type: array
          items:
            $ref: "#/components/schemas/Mount"
      required:
      - inventories
    Name:
      description: A string, or an integer standing for its digits
      anyOf:
      - type: string
      - type: integer
    NameList:
      description: A list of names, or one string
      anyOf:
      - type: array
        items:
          type: string
      - type: string
    Names:
      type: array
      items:
        type: string
      description: Names, in order
    Order:
      type: string
      enum:
      - inventory
      - reverse_inventory
      - sorted
      - reverse_sorted
      - natural
      - shuffle
    OwnVars:
      type: object
      description: The variables that are set on each host or group itself
      additionalProperties:
        type: object
        additionalProperties: true
    Play:
      type: object
      properties:
        name:
          type: string
        source:
          type: string
          description: The file that it stands in
        line:
          type:
          - integer
          - "null"
          format: uint32
          minimum: 0
        pattern:
          type: string
          description: Its `hosts`, with any template filled in where that is known
        hosts:
          anyOf:
          - $ref: "#/components/schemas/Names"
          - type: "null"
          description: Null if they are not known
        batches:
          type:
          - array
          - "null"
          items:
            $ref: "#/components/schemas/Names"
          description: The same hosts, cut as `serial` cuts them; null if that is not known
        why:
          type: string
          description: "Where either is null: what it depends on, and the place"
        vars:
          type: object
          description: "What a task sees at the start of the play, as it is written; `{\"sensitive\": true}` stands for a secret"
          additionalProperties: true
        resolved:
          $ref: "#/components/schemas/ResolvedValues"
        unknown:
          $ref: "#/components/schemas/UnknownReasons"
        explain:
          type: object
          description: For each variable its definitions with the winner first, and then the tasks that may replace it
          additionalProperties:
            type: array
            items:
              $ref: "#/components/schemas/PlayDefinition"
      required:
      - name
      - source
      - line
      - pattern
      - hosts
      - batches
      description: One play. It has its variables only with `host`, and if it runs on that host
    PlayDefinition:
      type: object
      properties:
        layer:
          $ref: "#/components/schemas/Layer"
        role:
          type: string
          description: The role that it belongs to
        source:
          type: string
          description: The file
        line:
          type:
          - integer
          - "null"
          format: uint32
          minimum: 0
          description: Null for a resource
        group:
          type:
          - string
          - "null"
          description: Null where it is set on the host
        resource:
          type: string
          description: The address of the resource in a state
        priority:
          type: integer
          format: int64
          description: That resource's `variable_priority`
        value: {}
        sensitive:
          type: boolean
          description: Stands for `value` where that was decrypted, or the state marks it sensitive
        unknown:
          type: boolean
          description: Stands for `value` where a plan does not know it yet, or only a running play does
      required:
      - layer
      - source
      - line
      - group
      description: One place that sets a variable, or that may do so as the play runs
    PlaysRequest:
      type: object
      required:
      - project
      - playbook
      properties:
        project:
          $ref: "#/components/schemas/Project"
        playbook:
          $ref: "#/components/schemas/Name"
          description: Its path in the project
        extra_vars:
          anyOf:
          - $ref: "#/components/schemas/ExtraVars"
          - type: "null"
        limit:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: A host pattern; each play keeps only the hosts that it also matches. An empty one is refused
        host:
          anyOf:
          - $ref: "#/components/schemas/Name"
          - type: "null"
          description: Each play that runs on this host also gives its variables
        role:
          anyOf:
          - $ref: "#/components/schemas/Name"
          - type: "null"
          description: "With `host`: the variables are those that a task of this role sees"
        strict:
          anyOf:
          - $ref: "#/components/schemas/Strict"
          - type: "null"
      additionalProperties: false
    PlaysResponse:
      type: object
      properties:
        plays:
          type: array
          items:
            $ref: "#/components/schemas/Play"
          description: In order, with those of each `import_playbook` in its place
        warnings:
          type: array
          items:
            $ref: "#/components/schemas/Warning"
      required:
      - plays
      - warnings
    Previous:
      description: "The lists in use: `sorted_lists` of an earlier reply or that whole reply, as an object or as its JSON text"
      anyOf:
      - $ref: "#/components/schemas/DistSortBatchResponse"
      - $ref: "#/components/schemas/SortedLists"
      - type: string
    Priority:
      description: The higher one wins; by default 50 for a host or group, and 60 for a single variable
      anyOf:
      - type: integer
      - type: string
    Project:
      type: object
      description: A repository, read as Ansible would read it from its top. Only its own ansible.cfg counts
      properties:
        files:
          $ref: "#/components/schemas/Files"
        inventory:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: Paths in it, or lists of hosts, as for `-i`; by default those of its ansible.cfg
        playbook_dir:
          anyOf:
          - $ref: "#/components/schemas/Name"
          - type: "null"
          description: The path in it whose `group_vars` and `host_vars` a play would also get; by default its top
      required:
      - files
      additionalProperties: false
    ResolvedByHost:
      type: object
      description: "With `resolve`: for each host, what its templates come to"
      additionalProperties:
        type: object
        additionalProperties: true
    ResolvedValues:
      type: object
      description: "Each value that holds a template, as Ansible evaluates it; `{\"sensitive\": true}` stands for one that is made from a secret"
      additionalProperties: true
    Resource:
      oneOf:
      - $ref: "#/components/schemas/HostResource"
      - $ref: "#/components/schemas/GroupResource"
      - $ref: "#/components/schemas/HostVarResource"
      - $ref: "#/components/schemas/GroupVarResource"
    RolloutOptions:
      type: object
      properties:
        pattern:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: An Ansible host pattern, as in a play's `hosts`; `all` by default
        limit:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: "A host pattern; only hosts that it also matches are kept. An empty one is refused: if no host is left, skip the call"
        order:
          anyOf:
          - $ref: "#/components/schemas/Order"
          - type: "null"
          description: As in a play; `inventory` by default. `natural` puts web2 before web10, and `shuffle` needs a seed
        seed:
          anyOf:
          - $ref: "#/components/schemas/Name"
          - type: "null"
          description: Any integer or string; the same seed always gives the same shuffle
        serial:
          anyOf:
          - $ref: "#/components/schemas/Serial"
          - type: "null"
        strict:
          anyOf:
          - $ref: "#/components/schemas/Strict"
          - type: "null"
        max_down:
          anyOf:
          - $ref: "#/components/schemas/Rules"
          - type: "null"
        by:
          anyOf:
          - $ref: "#/components/schemas/Label"
          - type: "null"
          description: Each batch has one value of this label, and a value is finished before the next begins
        first:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: Host patterns, each a stage that ends before the next begins, and all before the other hosts
        last:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: The same, after the other hosts
        down:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: A host pattern for those that are out already. They count against every rule, and are in no batch
        skip_encrypted:
          anyOf:
          - $ref: "#/components/schemas/Flag"
          - type: "null"
          description: For a `var:` label, leave out a vars file that cannot be decrypted, with a warning, instead of failing
      description: Here `serial` is the most hosts in each batch
    RolloutRequest:
      type: object
      description: Here `serial` is the most hosts in each batch
      properties:
        sources:
          type:
          - array
          - "null"
          items:
            $ref: "#/components/schemas/Source"
          description: Files and directories, read in order like repeated `-i` options; or else `project`
        project:
          anyOf:
          - $ref: "#/components/schemas/Project"
          - type: "null"
        pattern:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: An Ansible host pattern, as in a play's `hosts`; `all` by default
        limit:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: "A host pattern; only hosts that it also matches are kept. An empty one is refused: if no host is left, skip the call"
        order:
          anyOf:
          - $ref: "#/components/schemas/Order"
          - type: "null"
          description: As in a play; `inventory` by default. `natural` puts web2 before web10, and `shuffle` needs a seed
        seed:
          anyOf:
          - $ref: "#/components/schemas/Name"
          - type: "null"
          description: Any integer or string; the same seed always gives the same shuffle
        serial:
          anyOf:
          - $ref: "#/components/schemas/Serial"
          - type: "null"
        strict:
          anyOf:
          - $ref: "#/components/schemas/Strict"
          - type: "null"
        max_down:
          anyOf:
          - $ref: "#/components/schemas/Rules"
          - type: "null"
        by:
          anyOf:
          - $ref: "#/components/schemas/Label"
          - type: "null"
          description: Each batch has one value of this label, and a value is finished before the next begins
        first:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: Host patterns, each a stage that ends before the next begins, and all before the other hosts
        last:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: The same, after the other hosts
        down:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: A host pattern for those that are out already. They count against every rule, and are in no batch
        skip_encrypted:
          anyOf:
          - $ref: "#/components/schemas/Flag"
          - type: "null"
          description: For a `var:` label, leave out a vars file that cannot be decrypted, with a warning, instead of failing
      additionalProperties: false
    RolloutResponse:
      type: object
      properties:
        batches:
          type: array
          items:
            $ref: "#/components/schemas/HostNames"
          description: The hosts that may be down together, in order
        hosts:
          type: array
          items:
            type: string
          description: The same hosts, end to end, for a play's `hosts`
        serial:
          type: array
          items:
            type: integer
            format: uint
            minimum: 0
          description: The size of each batch, for that play's `serial`
        at_least:
          type: integer
          format: uint
          minimum: 0
          description: A proven lower bound on the number of batches
        limited_by:
          type: string
          description: Where that bound mostly comes from, for people
        warnings:
          type: array
          items:
            $ref: "#/components/schemas/Warning"
      required:
      - batches
      - hosts
      - serial
      - at_least
      - limited_by
      - warnings
    Rule:
      type: object
      description: Of some hosts, only so many may be down at once
      properties:
        hosts:
          anyOf:
          - $ref: "#/components/schemas/NameList"
          - type: "null"
          description: A host pattern; by default all, or with a label of groups those that have a value
        per:
          anyOf:
          - $ref: "#/components/schemas/Label"
          - type: "null"
          description: The rule then holds for each value of this label
        max:
          $ref: "#/components/schemas/Max"
      required:
      - max
      additionalProperties: false
    Rules:
      description: Each holds in every batch
      type: array
      items:
        $ref: "#/components/schemas/Rule"
    Serial:
      description: "The size of each batch, as in a play: a count, a percentage such as `50%`, or a list of them whose last item repeats. A count of 0 or less and an empty list set no limit: they take all hosts that are left"
      anyOf:
      - type: integer
      - type: string
      - type: array
        items:
          anyOf:
          - type: integer
          - type: string
    ServerList:
      anyOf:
      - type: string
      - type: array
        items:
          type: string
      description: A delimited string or a list, as `src_list` was
    Slack:
      description: "With `previous` and `balanced`: by what percentage a load may miss its share before a host is moved for it; 0 by default"
      anyOf:
      - type: integer
        minimum: 0
        maximum: 100
      - type: string
    SortModifier:
      description: "An integer of any size, or a string that spells one: `rotate` adds it to the host's position, and for `balanced` it picks the arrangement"
      anyOf:
      - type: integer
      - type: string
    SortedLists:
      type: object
      description: For each host, its order of the servers
      additionalProperties:
        $ref: "#/components/schemas/ServerList"
    Source:
      type: object
      description: A file with `content`, or a directory with `files`
      properties:
        name:
          anyOf:
          - $ref: "#/components/schemas/Name"
          - type: "null"
          description: Labels messages, and for a file picks the parser as in Ansible
        content:
          anyOf:
          - $ref: "#/components/schemas/Document"
          - type: "null"
        files:
          anyOf:
          - $ref: "#/components/schemas/Files"
          - type: "null"
      additionalProperties: false
    Strategy:
      description: |-
        How hosts are spread over servers.

        - `rotate`: The rule of the `dist_sort` module: the servers are turned left by the host's position.
        - `balanced`: Even first choices, even second choices, and few moves when the fleet changes.
      type: string
      enum:
      - rotate
      - balanced
    Strict:
      description: "Fail on any warning but advice, or on those of a list: a `WarningCode`, `all`, or `!CODE` for an exception"
      anyOf:
      - type: boolean
      - type: array
        items:
          type: string
      - type: string
    UnknownByHost:
      type: object
      description: "With `resolve`: for each host, its other templates with the reason"
      additionalProperties:
        type: object
        additionalProperties:
          type: string
    UnknownReasons:
      type: object
      description: Each value that cannot be known before the play runs, with the reason
      additionalProperties:
        type: string
    Vars:
      description: Variables, with any JSON values
      type: object
      additionalProperties: true
    Warning:
      type: object
      properties:
        code:
          description: What kind it is. A later release may add codes
          anyOf:
          - $ref: "#/components/schemas/WarningCode"
          - type: string
        msg:
          type: string
          description: What is wrong, and what to do
        source:
          type: string
          description: The file that it is about
        line:
          type: integer
          format: uint32
          minimum: 0
          description: The line in that file
      required:
      - code
      - msg
      description: Something that the author cannot have meant. The answer beside it is still what Ansible or Terraform would do.
    WarningCode:
      description: |-
        A stable name for one kind of warning.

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
        - `encrypted_skipped`: Advice: `skip_encrypted` left out what could not be decrypted.
        - `duplicate_key`: A mapping repeats a key; the earlier value is lost.
        - `name_clash`: A host and a group share a name, so variables or a pattern go to the wrong one.
        - `variable_as_host`: A host's name holds `=`, or a `:` that is no part of an address: a variable has slipped onto a line of its own.
        - `comma_in_name`: The name of a host or group holds a comma: a list was joined into one name, which no pattern can select.
        - `empty_range`: A host range yields no hosts.
        - `children_order`: INI children attach in another order than listed, which changes the host order.
        - `ignored_key`: Ansible skips a YAML group or key.
        - `folded_hosts`: YAML lines without colons fold into one name.
        - `read_as_ini`: A file with the name of YAML or JSON is read as INI.
        - `stray_file`: Ansible reads a backup, a README, a script or a template in a directory as inventory.
        - `empty_source`: A source file holds nothing, or a state has no resources.
        - `ungrouped_nested`: `ungrouped` is a child of a group, which drops its hosts from the inventory.
        - `no_match`: A term of a pattern matches no host or group.
        - `order_undefined`: Advice: these batches or this subscript rest on an order that Ansible leaves to chance.
        - `role_not_found`: A role is not installed, or its name is not known, so the answer lacks its variables.
        - `role_repeated`: A play reaches the role that was asked about more than once; the answer is for the first time.
        - `file_not_read`: A file that a playbook needs is missing, broken or encrypted; the message says what the answer lacks.
        - `encrypted_changed`: In a diff, something encrypted differs and there is no password for it, so it counts as a change.
        - `hosts_unknown`: Advice: in a diff, the hosts of a play are not known, so its changes count for all that it may run on.
        - `minority_of_several`: A `minority` is taken of several groups together, and most of one is down at once.
        - `idle_zone`: A zone has servers and no hosts, so its name may be misspelt.
        - `no_zone_fallback`: Advice: `count` cuts the lists of a zone before they reach another, so losing its servers leaves its hosts none.
        - `uneven_zones`: Advice: one zone's servers carry three times as many hosts for their weight as another's, or more.
        - `unused_vars`: Advice, given only when `strict` names it: a vars file matches no host or group.
        - `setting_ignored`: Advice: Ansible passes over a configuration file or a part of a setting, and so does hostorder.
        - `byte_order_mark`: An ansible.cfg or a TOML file has a byte-order mark, so Ansible itself cannot read it.
        - `plugin_not_run`: Ansible would run a plugin in `vars_plugins`, so variables may be missing.
        - `stale_inventory`: Only under `strict`: a mount's files are broken, emptied, locked or still being written, and an older version is served.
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
      - comma_in_name
      - empty_range
      - children_order
      - ignored_key
      - folded_hosts
      - read_as_ini
      - stray_file
      - empty_source
      - ungrouped_nested
      - no_match
      - order_undefined
      - role_not_found
      - role_repeated
      - file_not_read
      - encrypted_changed
      - hosts_unknown
      - minority_of_several
      - idle_zone
      - no_zone_fallback
      - uneven_zones
      - unused_vars
      - setting_ignored
      - byte_order_mark
      - plugin_not_run
      - stale_inventory
    WeightLabel:
      description: "For `balanced`: `var:NAME` gives each server its weight, and one without that variable weighs 1"
      type: string
    Weights:
      description: "For `balanced`: each server's share of the hosts, 1 by default; 0 drains a server"
      type: object
      additionalProperties:
        anyOf:
        - type: integer
          minimum: 0
        - type: string
        - type: "null"
    WeightsOrLabel:
      description: "For `balanced`: the weights of servers, by name or by a `var:` label"
      anyOf:
      - $ref: "#/components/schemas/Weights"
      - $ref: "#/components/schemas/WeightLabel"
    Zones:
      description: "For `balanced`: the zones of hosts and servers; a host tries its own zone first"
      type: object
      additionalProperties:
        anyOf:
        - $ref: "#/components/schemas/Name"
        - type: "null"
    ZonesOrLabel:
      description: "For `balanced`: the zones of hosts and servers, by name or by a label"
      anyOf:
      - $ref: "#/components/schemas/Zones"
      - $ref: "#/components/schemas/Label"
