format: 1
title: The two orders of a replacement
summary: New first, or old first, and what a fixed name has to do with it.
text: |
  A replacement normally **creates the new object first**, moves its users over, and deletes the old one at the very
  end. Nothing goes down, and if the create fails the old object is still there.

  For a while both exist, so they cannot share a name. That is why a provider adds a suffix to the names that it
  chooses. Both of these servers have a new image, and `mail` has a fixed name.
program: |
  name: shop
  runtime: yaml
  resources:
    web:
      type: demo:Server
      properties:
        image: linux-12
    mail:
      type: demo:Server
      properties:
        name: mail
        image: linux-12
setup:
  - run: deploy
  - edit: { find: linux-12, replace: linux-13 }
  - edit: { find: linux-12, replace: linux-13 }
task: |
  Deploy, and read the error. Then get `mail` onto the new image without changing its name. The other order is chosen by
  `deleteBeforeReplace: true`, under a resource's `options`.
check:
  - say: A deployment fails on the name
    ran: { operation: deploy, status: failed, error: provider-failed }
  - say: "`web` is replaced, new object first"
    ran: { resource: web, op: replace, deleteFirst: false }
  - say: "`mail` is replaced, old object first"
    ran: { resource: mail, op: replace, deleteFirst: true }
  - say: "`mail` has its name and the new image"
    state: { resource: mail, properties: { name: mail, image: linux-13 } }
wrong:
  - say: "`mail` has another name now. That lets both objects exist at once, but the task is to keep the name."
    when:
      - state: { resource: mail, object: new }
      - state: { resource: mail, properties: { name: mail } }
        not: true
    actions:
      - run: deploy
        fails: true
      - edit: { find: "name: mail", replace: "name: mail-2" }
      - run: deploy
  - say: "`web` was deleted first too, and was down for no reason. Its name is automatic, so both objects could exist."
    final: true
    when:
      - ran: { resource: web, op: replace, deleteFirst: true }
    actions:
      - edit: { find: "  web:\n", replace: "  web:\n    options:\n      deleteBeforeReplace: true\n" }
      - run: deploy
        fails: true
  - say: That is the right option, but you skipped the failure that it is for. Deploy the program as it is first.
    final: true
    when:
      - ran: { resource: mail, op: replace }
      - never: { status: failed }
    actions:
      - edit: { find: "  mail:\n", replace: "  mail:\n    options:\n      deleteBeforeReplace: true\n" }
      - run: deploy
  - say: "`mail` has the new image, but you got round the clash yourself. The option has the engine do that in one run."
    final: true
    when:
      - state: { resource: mail, properties: { name: mail, image: linux-13 } }
      - never: { resource: mail, op: replace, deleteFirst: true }
    actions:
      - run: deploy
        fails: true
      - remove: mail
      - run: refresh
      - run: deploy
hint: "`options` stands beside `properties`, with the same indent. Only `mail` needs it."
solution:
  text: |
    After the failure, give `mail` this option and deploy again.

    ```
    options:
      deleteBeforeReplace: true
    ```
  actions:
    - run: deploy
      fails: true
    - edit:
        find: "    properties:\n      name: mail"
        replace: "    options:\n      deleteBeforeReplace: true\n    properties:\n      name: mail"
    - run: deploy
takeaway: |
  Scrub back through the last run, and you will find a moment with no mail server at all. Deleting first buys a fixed
  name at the price of downtime.
