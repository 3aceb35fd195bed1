Feature: Invoice

  Scenario: The total includes tax
    Given I work out the total of these, with 20% tax:
      | item   | price | quantity |
      | Pencil | 2.50  | 4        |
      | Ruler  | 5.00  | 1        |
    Then I should see the remembered total
