# Passes in every edition. In three-bugs, `retake explore` finds a bug around each scenario.
Feature: Buying from the shop

  Background:
    Given I open "/shop"
    And I click "Add to cart" for "Canvas tote"

  Scenario: Redeeming a coupon
    When I fill in "Coupon code" with "SAVE10"
    And I click "Apply coupon"
    Then I should see "Coupon applied"

  Scenario: Changing a quantity
    When I fill in "Quantity" with "3"
    And I click "Update"
    Then I should see "Cart updated"

  Scenario: Placing an order
    When I click "Check out"
    And I fill in "Full name" with "Sam Rivera"
    And I fill in "Email" with "sam@example.com"
    And I click "Continue"
    And I fill in "Street" with "12 Mill Lane"
    And I fill in "Town" with "Bristol"
    And I fill in "Postcode" with "BS1 4QA"
    And I click "Continue"
    And I click "Continue"
    And I click "Place order"
    Then I should see "Order confirmed"
