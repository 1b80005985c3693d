# What the scripted provider says, one entry for each request. The first answer is wrong on purpose.
- text: Let me look at the account.
  tool_calls:
    - {name: get_account}
    - {name: list_invoices, arguments: {limit: 5}}

- tool_calls:
    - {name: issue_refund, arguments: {invoice: inv_2207, reason: duplicate}}

- json:
    answer: You were charged twice on March 3. I have refunded $49.00.
    actionsTaken: Refunded inv_2207
    needsHuman: "no"

- json:
    answer: You were charged twice on March 3. I have refunded $49.00.
    actionsTaken: [Refunded inv_2207]
    needsHuman: false
