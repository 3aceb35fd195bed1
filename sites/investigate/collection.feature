# Fails in the shop's editions promotion-dropped, promotion-null and promotion-ignored.
Feature: Collecting an express order

  Scenario: The saved total is the quoted total
    Given I open "/shop/express"
    When I select "Large" from "Size"
    And I fill in "Promotion code" with "WELCOME10"
    And I click "Apply code"
    And I choose "Collection"
    And I note the "Total" as the quoted total
    And I click "Save order"
    Then the "Saved total" equals the quoted total
