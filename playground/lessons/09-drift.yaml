format: 1
title: Drift
summary: The engine plans from its memory, and the cloud can change behind its back.
text: |
  A plan compares the program with the **state**. It does not look at the cloud. When the two part ways, that is
  **drift**, and only a **refresh** finds it: it reads every object and writes what it finds into the state.

  Last night someone made the `files` bucket public by hand, and someone else deleted the `web` server.
program: |
  name: shop
  runtime: yaml
  resources:
    files:
      type: demo:Bucket
      properties:
        public: false
    web:
      type: demo:Server
setup:
  - run: deploy
  - change: { resource: files, properties: { public: true } }
  - remove: web
predict:
  question: The program has not changed, and no one has refreshed. What is planned?
  resources: [files, web]
task: Make the cloud match the program again with **Refresh** and **Deploy**. Edit neither the program nor the cloud.
check:
  - say: The engine notices that `files` has drifted
    ran: { operation: refresh, resource: files, op: update }
  - say: The bucket is private
    cloud: { resource: files, properties: { public: false } }
  - say: There is a `web` server again
    cloud: { resource: web }
wrong:
  - say: You mended the cloud by hand, which is how drift begins. The engine can find it and undo it for you.
    final: true
    when:
      - byHand: { cloud: true }
    actions:
      - run: refresh
      - change: { resource: files, properties: { public: false } }
      - run: deploy
  - say: You deployed an edited program. The program was right all along, and it is the cloud that has to change.
    final: true
    when:
      - ran: { operation: deploy, edited: true }
    actions:
      - run: refresh
      - edit: { find: "public: false", replace: "public: true" }
      - run: deploy
  - say: That deployment found nothing to do, since it compared the program with the state. Refresh first.
    when:
      - ran: { operation: deploy }
      - never: { operation: refresh }
    actions:
      - run: deploy
  - say: That is a private bucket, but a new and empty one. A deployment can mend the one that was there.
    final: true
    when:
      - state: { resource: files, object: new }
    actions:
      - run: refresh
      - run: destroy
      - run: deploy
hint: Look at the plan again after the refresh.
solution:
  text: Refresh, so that the state learns the truth. The plan now has an update and a create. Deploy it.
  actions:
    - run: refresh
    - run: deploy
takeaway: A refresh changes only the state. It is the deployment after it that changes the cloud.
