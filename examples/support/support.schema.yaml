type: object
properties:
  answer:
    type: string
    description: The reply to the customer.
  actionsTaken:
    type: array
    items: {type: string}
    description: What was done to the account.
  needsHuman:
    type: boolean
    description: Whether a person must follow up.
required: [answer, actionsTaken, needsHuman]
additionalProperties: false
