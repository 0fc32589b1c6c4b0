format: 1
title: Your first deployment
summary: A program, a state and a cloud, and how the engine brings them into line.
text: |
  The **program** says what should exist. The **cloud** is what does exist. The **state** is the engine's memory of
  what it made.

  The engine compares the program with the state, and the difference is the **plan**. This state is empty, so
  everything is a create. `web` reads `${net.id}`, so it has to wait for `net`.
program: |
  name: shop
  runtime: yaml
  resources:
    net:
      type: demo:Network
      properties:
        cidr: 10.0.0.0/16
    web:
      type: demo:Server
      properties:
        networkId: ${net.id}
task: |
  Tick **Step through** and press **Deploy**. Press **Next call** a few times, and watch each object appear in the
  cloud just before it appears in the state. Press **Finish**.

  Then add a `demo:Bucket` called `files`, and deploy again.
check:
  - say: "`net` and `web` are deployed"
    state: { resource: web }
  - say: A later deployment leaves `web` alone
    ran: { operation: deploy, resource: web, op: same }
  - say: The cloud has a bucket for `files`
    cloud: { resource: files, type: "demo:index:Bucket" }
wrong:
  - say: One run made all three, so you have not yet seen a run leave something alone. Deploy once more.
    when:
      - state: { resource: files }
      - never: { operation: deploy, resource: web, op: same }
    actions:
      - edit: { find: "resources:\n", replace: "resources:\n  files:\n    type: demo:Bucket\n" }
      - run: deploy
  - say: "`files` is deployed, but it is no bucket. Its `type` must be `demo:Bucket`."
    when:
      - state: { resource: files }
      - cloud: { type: "demo:index:Bucket", count: 0 }
    actions:
      - run: deploy
      - edit: { find: "resources:\n", replace: "resources:\n  files:\n    type: demo:Server\n" }
      - run: deploy
hint: A bucket needs no properties. Give it a name and a `type`, indented as `web` is.
solution:
  text: |
    Deploy, add this under `resources`, and deploy again.

    ```
    files:
      type: demo:Bucket
    ```
  actions:
    - run: deploy
    - edit:
        find: "resources:\n"
        replace: "resources:\n  files:\n    type: demo:Bucket\n"
    - run: deploy
takeaway: |
  The second run made only the bucket. A program describes a goal, not a list of commands, so it is safe to run it
  again.
