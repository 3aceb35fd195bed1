@atm
Feature: The ATM
  Customers take cash out and pay it in without queuing at the counter.

  Background:
    Given I open "/atm"

  @smoke
  Scenario: Withdrawing cash
    Given I have £100 in my account
    When I withdraw £20
    Then the ATM dispenses £20

  Scenario: Withdrawing, one control at a time
    When I fill in "Amount" with "30"
    And I click "Withdraw"
    Then I should see "Dispensed £30"
    And the "Balance" should be "£70"

  Scenario: Paying cash in
    When I deposit £50
    Then my balance is £150

  Scenario Outline: Refusing to pay out <amount>
    When the customer types "<amount>" as the amount
    And she presses the "Withdraw" button
    Then she sees "<message>"
    And the "Balance" is "£100"

    Examples:
      | amount | message            |
      | 101    | Insufficient funds |
      | 0      | Enter whole pounds |

  Scenario: Printing a receipt
    When I withdraw £40
    And I print a receipt
    Then I see "Receipt printed"

  Scenario: Reading the statement
    Given I have entered "25" in the "Amount" field
    And I have entered "Birthday" in the "Reference" field
    And I have clicked "Deposit"
    When I enter "4821" as my PIN
    And I click "Show statement"
    Then the "Transactions" table shows:
      | Type    | Reference | Sum |
      | Deposit | Birthday  | £25 |

  Scenario: A wrong PIN shows no statement
    When I type "1111" into "PIN"
    And I click "Show statement"
    Then I should see "Incorrect PIN"
    But I should not see "PIN accepted"

  @destructive
  Scenario: Emptying the account
    When I click "Withdraw all"
    Then the ATM dispenses £100
    And my balance is £0

  @destructive
  Scenario: Closing the account
    When I click "Close account"
    And I click "Yes, close it"
    Then I should see "Account closed"

  @destructive
  Scenario: Thinking better of closing the account
    When I click "Close account"
    And I click "Keep my account"
    Then I should not see "Account closed"
    And my balance is £100
