# What the supplier's earlier orders and reviews show.
rules:
  - id: BANK_ACCOUNT_CHANGED
    type: BANK
    field: bank_account_changed
    operator: IS_NOT_EMPTY
    action: REVIEW
    priority: 88

  - id: BANK_ACCOUNT_ABROAD
    type: BANK
    field: foreign_account
    operator: IS_NOT_EMPTY
    action: REVIEW
    priority: 70

  - id: DUPLICATE_INVOICE
    type: HISTORY
    field: duplicate_invoice
    operator: IS_NOT_EMPTY
    action: REVIEW
    priority: 75

  - id: AMOUNT_UNUSUAL_FOR_SUPPLIER
    type: HISTORY
    all:
      - {field: earlier_orders, operator: ">=", value: 5}
      - {field: times_usual_amount, operator: ">=", value: 10}
    action: NOTE
    priority: 30
    message: "{times_usual_amount} times the mean of the supplier's {earlier_orders} other orders"
    examples:
      - {given: {earlier_orders: 12, times_usual_amount: 25}, fires: true}
      - {given: {earlier_orders: 1, times_usual_amount: 25}, fires: false}
