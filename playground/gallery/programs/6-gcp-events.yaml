title: Events on Pub/Sub
cloud: Google Cloud
about: A topic is renamed in the code. The plan would delete it, sees that it looks like a rename, and offers the alias.
config: { "gcp:project": example-project }
program: |
  name: events
  runtime: nodejs
script: |
  import * as gcp from "@pulumi/gcp";

  const topic = new gcp.pubsub.Topic("events", {
    messageRetentionDuration: "86400s",
  });

  const failed = new gcp.pubsub.Topic("failed");

  for (const team of ["billing", "shipping"]) {
    new gcp.pubsub.Subscription(team, {
      topic: topic.id,
      ackDeadlineSeconds: 30,
      deadLetterPolicy: { deadLetterTopic: failed.id, maxDeliveryAttempts: 5 },
    });
  }

  export const topicName = topic.name;
edits:
  - { find: 'Topic("events", {', replace: 'Topic("order-events", { // was events' }
