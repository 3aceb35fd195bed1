# Fails in the shop's edition two-of-four, where only the code and the gift wrap matter.
Feature: An express order with every option

  Scenario: The saved total is the quoted total
    Given I open "/shop/express"
    When I tick "Membership"
    And I fill in "Promotion code" with "WELCOME10"
    And I click "Apply code"
    And I choose "Collection"
    And I tick "Gift wrap"
    And I note the "Total" as the quoted total
    And I click "Save order"
    Then the "Saved total" equals the quoted total
