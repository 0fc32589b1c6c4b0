format: 1
title: When a call fails
summary: There is no rollback. The next run goes on where this one stopped.
text: |
  When a provider call fails, the engine lets the running calls finish, starts no more, and stops. It does not undo
  anything, since undoing can fail too.

  It has no need to. The state records each step as it ends, so the next plan is exactly what is left. This cloud has a
  **fault** set up: it refuses to create `web`.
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
    dns:
      type: demo:DnsRecord
      properties:
        name: www
        target: ${web.ip}
setup:
  - faults:
      - { method: create, resource: web, fail: error }
task: |
  Deploy, and see what the state keeps. Then remove the fault, which is listed under the cloud's objects, and finish the
  job.
check:
  - say: A deployment makes `net`, and then fails
    ran: { status: failed, resource: net, op: create }
  - say: The next one leaves `net` alone, and succeeds
    ran: { status: succeeded, resource: net, op: same }
  - say: "`web` is deployed, and `dns` points at it"
    state: { resource: dns, takes: { target: web.ip } }
wrong:
  - say: The run succeeds only because `web` has left the program. The shop still needs its server, so mend the cause.
    when:
      - ran: { operation: deploy, status: succeeded }
      - state: { resource: web, exists: false }
    actions:
      - run: deploy
        fails: true
      - edit: { find: "  web:\n    type: demo:Server\n    properties:\n      networkId: ${net.id}\n", replace: "" }
      - edit: { find: "${web.ip}", replace: 203.0.113.7 }
      - run: deploy
  - say: You removed the fault before it had failed a run, so there was nothing to go on from.
    final: true
    when:
      - state: { resource: web }
      - never: { status: failed, resource: net, op: create }
    actions:
      - faults: []
      - run: deploy
hint: Each fault has a button that removes it. The program needs no edit.
solution:
  text: Deploy, remove the fault from the simulated cloud, and deploy again.
  actions:
    - run: deploy
      fails: true
    - faults: []
    - run: deploy
takeaway: |
  Try a subtler fault: one that leaves an object **unhealthy**. The object enters the state with its error, and the next
  plan updates it though no input has changed.
