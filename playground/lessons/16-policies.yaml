format: 1
title: Policies
summary: Rules that warn about a resource, stop it, or mend it.
text: |
  A **policy** sees each resource's inputs before the provider is asked to change anything.

  An **advisory** policy only warns. A **mandatory** one stops the run. One that **remediates** changes the inputs, and
  the run goes on with those. This stack has one of each:
program: |
  name: shop
  runtime: yaml
  resources:
    web:
      type: demo:Server
    files:
      type: demo:Bucket
      properties:
        public: true
        versioning: false
policies:
  - { type: "demo:Server", property: tags.team, test: set, level: advisory }
  - { type: "demo:Bucket", property: public, test: is-not, value: true, level: mandatory }
  - { type: "demo:Bucket", property: versioning, test: is, value: true, level: remediate }
task: Try to deploy. Then make the one edit that you must, and deploy again.
check:
  - say: A policy stops a deployment
    ran: { status: failed, error: policy-violation }
  - say: The bucket exists, and is private
    cloud: { resource: files, properties: { public: false } }
  - say: It keeps old versions
    cloud: { resource: files, properties: { versioning: true } }
  - say: The program did not ask for that
    program: { values: { resources.files.properties.versioning: true } }
    not: true
wrong:
  - say: With no bucket no rule is broken, but the shop has nowhere to keep its files.
    when:
      - ran: { operation: deploy, status: succeeded }
      - state: { resource: files, exists: false }
    actions:
      - run: deploy
        fails: true
      - program: "name: shop\nruntime: yaml\nresources:\n  web:\n    type: demo:Server\n"
      - run: deploy
  - say: You did not have to change `versioning`. Put it back to `false`, and see that the policy sets it for you.
    when:
      - state: { resource: files }
      - program: { values: { resources.files.properties.versioning: true } }
    actions:
      - run: deploy
        fails: true
      - edit: { find: "public: true\n      versioning: false", replace: "public: false\n      versioning: true" }
      - run: deploy
  - say: You mended the program before a policy had stopped it. Make the bucket public again, and deploy.
    when:
      - state: { resource: files }
      - never: { error: policy-violation }
    actions:
      - edit: { find: "public: true", replace: "public: false" }
      - run: deploy
hint: Only the mandatory policy needs you. Leave `versioning` as it is, and see what the cloud gets.
solution:
  text: "After the failure, set `public: false` and deploy."
  actions:
    - run: deploy
      fails: true
    - edit: { find: "public: true", replace: "public: false" }
    - run: deploy
takeaway: |
  The program says `versioning: false`, and the cloud says `true`. With remediation, the program is no longer the whole
  story.
