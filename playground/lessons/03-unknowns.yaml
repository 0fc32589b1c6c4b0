format: 1
title: Values that are not known yet
summary: Why a plan says "may", and how one replacement spreads.
text: |
  A preview makes nothing, so it cannot know the address that a new server will get. That output is **unknown**, and so
  is every value made from it.

  An unknown value might be anything, so the engine treats it as a change. Where such a change would replace a resource,
  the plan says **may replace**: only the real run can tell.
program: |
  name: shop
  runtime: yaml
  resources:
    web:
      type: demo:Server
      properties:
        image: linux-12
    dns:
      type: demo:DnsRecord
      properties:
        name: www
        target: ${web.ip}
    files:
      type: demo:Bucket
    note:
      type: demo:BucketObject
      properties:
        bucket: ${files.name}
        key: address.txt
        content: soon
setup:
  - run: deploy
  - edit: { find: "linux-12", replace: "linux-13 # was linux-12" }
  - edit: { find: "key: address.txt", replace: "key: ${web.ip} # was address.txt" }
predict:
  question: |
    A new image replaces `web`. A record's `target` can change in place, and a file's `key` cannot. What is planned for
    the others?
  resources: [dns, files, note]
task: |
  Select `note` in the plan and follow its reasons back to your edit. Then keep the file where it is, at `address.txt`,
  put the server's address in its `content` instead, and deploy.
check:
  - say: "`web` is replaced"
    state: { resource: web, object: new }
  - say: "The `content` of `note` follows the server's address"
    state: { resource: note, takes: { content: web.ip } }
  - say: "`note` is the same file, at `address.txt`"
    state: { resource: note, object: kept, properties: { key: address.txt } }
wrong:
  - say: The new address became the file's `key`, which cannot change in place. So the file was replaced.
    final: true
    when:
      - state: { resource: note, object: new }
    actions:
      - run: deploy
  - say: The file holds the words `web.ip`. Only `${web.ip}` stands for the address.
    when:
      - state: { resource: note, properties: { content: web.ip } }
    actions:
      - edit:
          find: "key: ${web.ip} # was address.txt\n      content: soon"
          replace: "key: address.txt\n      content: web.ip"
      - run: deploy
  - say: Its `content` does not come from `web`. An address that you type is out of date once the server is replaced.
    when:
      - state: { resource: web, object: new }
      - state: { resource: note, takes: { content: web.ip } }
        not: true
    actions:
      - edit:
          find: "key: ${web.ip} # was address.txt\n      content: soon"
          replace: "key: address.txt\n      content: 203.0.113.7"
      - run: deploy
hint: "An unknown value does no harm in a property that can change in place: `content: ${web.ip}`."
solution:
  text: |
    Change the file's properties to these, and deploy.

    ```
    key: address.txt
    content: ${web.ip}
    ```
  actions:
    - edit:
        find: "key: ${web.ip} # was address.txt\n      content: soon"
        replace: "key: address.txt\n      content: ${web.ip}"
    - run: deploy
takeaway: |
  The real run had no unknowns: it made `web` first, and asked about `dns` and `note` once the address was known. Scrub
  back to their Diff calls to see it.
