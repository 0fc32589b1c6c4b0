format: 1
title: Ignoring changes
summary: Share a resource with something else that changes it.
text: |
  Some drift is meant. An autoscaler has made `web` larger, and a refresh has put that in the state. Now every
  deployment wants to shrink it again.

  Under a resource's `options`, `ignoreChanges` lists properties that an update must leave alone. The program's value for them is then
  used only to create the resource.
program: |
  name: shop
  runtime: yaml
  resources:
    web:
      type: demo:Server
      properties:
        size: small
        tags:
          team: sales
setup:
  - run: deploy
  - change: { resource: web, properties: { size: large } }
  - run: refresh
  - edit: { find: "team: sales", replace: "team: platform # was sales" }
task: Deploy the new tag, and leave the size to the autoscaler. Keep `size` as `small` in the program.
check:
  - say: The server has the new tag
    cloud: { resource: web, properties: { tags.team: platform } }
  - say: It is still `large`
    cloud: { resource: web, properties: { size: large } }
  - say: "`web` ignores changes to `size`"
    state: { resource: web, ignores: [size] }
  - say: The program still says `small`
    program: { values: { resources.web.properties.size: small } }
wrong:
  - say: The deployment shrank the server, and undid the autoscaler's work.
    final: true
    when:
      - cloud: { resource: web, properties: { size: large }, count: 0 }
    actions:
      - run: deploy
  - say: The program no longer says `small`. Copying today's size works only until the autoscaler acts again.
    when:
      - ran: { operation: deploy, status: succeeded }
      - program: { values: { resources.web.properties.size: small } }
        not: true
    actions:
      - edit: { find: "size: small", replace: "size: large" }
      - edit: { find: "    properties:", replace: "    options:\n      ignoreChanges: [size]\n    properties:" }
      - run: deploy
  - say: You changed the server by hand. The new tag should come from a deployment.
    final: true
    when:
      - byHand: { cloud: true }
    actions:
      - change: { resource: web, properties: { tags: { team: platform } } }
hint: "`ignoreChanges` goes under `options`, and takes a list of property paths."
solution:
  text: |
    Give `web` this option, and deploy.

    ```
    options:
      ignoreChanges: [size]
    ```
  actions:
    - edit:
        find: "    properties:"
        replace: "    options:\n      ignoreChanges: [size]\n    properties:"
    - run: deploy
takeaway: |
  The engine knows only what the state holds, and some providers send every property with an update. So if the
  autoscaler may have acted again, refresh before you deploy.
