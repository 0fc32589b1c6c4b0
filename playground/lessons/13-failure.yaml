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
task: Deploy, and see what the state keeps. Then remove the fault, and finish the job.
check:
  - say: A deployment makes `net`, and then fails
    ran: { status: failed, resource: net, op: create }
  - say: The next one leaves `net` alone, and succeeds
    ran: { status: succeeded, resource: net, op: same }
  - say: "`dns` is deployed"
    state: { resource: dns }
hint: The faults are listed below the objects of the simulated cloud. Each has a button that removes it.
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
