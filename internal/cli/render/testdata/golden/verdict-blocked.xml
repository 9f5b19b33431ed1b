<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="sickbay" tests="7" failures="1" errors="1" skipped="3">
  <testsuite name="sickbay: outside tests" tests="1" failures="0" errors="1" skipped="0">
    <properties>
      <property name="sickbay.separator" value=""></property>
      <property name="sickbay.lane" value="quarantine"></property>
    </properties>
    <testcase name="test-quarantine.json:9: an entry has expired" classname="sickbay.expired">
      <error message="test-quarantine.json:9: an entry has expired">Do one of:&#xA;renew it&#xA;remove it</error>
    </testcase>
  </testsuite>
  <testsuite name="cart.spec.ts" hostname="webkit" tests="1" failures="0" errors="0" skipped="1">
    <properties>
      <property name="sickbay.separator" value=" › "></property>
      <property name="sickbay.lane" value="quarantine"></property>
    </properties>
    <testcase name="cart › applies a coupon | twice" classname="cart.spec.ts" file="cart.spec.ts" line="12" time="0.250">
      <properties>
        <property name="tag" value="@flake-77"></property>
        <property name="sickbay.outcome" value="failed"></property>
        <property name="sickbay.owner" value="@shop/cart"></property>
        <property name="sickbay.issue" value="https://issues.example.com/412"></property>
        <property name="sickbay.expiresOn" value="2027-01-20"></property>
        <property name="sickbay.rule" value="test-quarantine.json:4"></property>
      </properties>
      <skipped message="Quarantined failure: got &lt;10%&gt;">got &lt;10%&gt;&#xA;want `15%`&#xA;at cart.spec.ts:14</skipped>
      <system-out>got &lt;10%&gt;&#xA;want `15%`&#xA;at cart.spec.ts:14&#xA;[[ATTACHMENT|test-results/trace.zip]]</system-out>
    </testcase>
  </testsuite>
  <testsuite name="cart.spec.ts" tests="4" failures="0" errors="0" skipped="2">
    <properties>
      <property name="sickbay.separator" value=" › "></property>
      <property name="sickbay.lane" value="quarantine"></property>
    </properties>
    <testcase name="cart › totals" classname="cart.spec.ts" file="cart.spec.ts" line="12" time="0.250">
      <properties>
        <property name="sickbay.outcome" value="failed"></property>
        <property name="sickbay.owner" value="@shop/cart"></property>
        <property name="sickbay.issue" value="https://issues.example.com/412"></property>
        <property name="sickbay.expiresOn" value="2027-01-20"></property>
        <property name="sickbay.rule" value="test-quarantine.json:4"></property>
      </properties>
      <skipped message="Quarantined failure"></skipped>
      <system-out>got &lt;10%&gt;&#xA;want `15%`&#xA;at cart.spec.ts:14&#xA;[[ATTACHMENT|test-results/trace.zip]]</system-out>
    </testcase>
    <testcase name="cart › pays" classname="cart.spec.ts" file="cart.spec.ts" line="12" time="0.000">
      <properties>
        <property name="sickbay.outcome" value="skipped"></property>
        <property name="sickbay.owner" value=""></property>
        <property name="sickbay.issue" value=""></property>
        <property name="sickbay.expiresOn" value="2027-01-20T00:00:00Z"></property>
        <property name="sickbay.rule" value="q-1"></property>
      </properties>
      <skipped></skipped>
    </testcase>
    <testcase name="cart › empties" classname="cart.spec.ts" file="cart.spec.ts" line="12" time="0.250">
      <properties>
        <property name="sickbay.outcome" value="passed"></property>
        <property name="sickbay.owner" value=""></property>
        <property name="sickbay.issue" value=""></property>
        <property name="sickbay.expiresOn" value="never"></property>
        <property name="sickbay.rule" value="q-2"></property>
      </properties>
    </testcase>
    <testcase name="cart › loads" classname="cart.spec.ts" file="cart.spec.ts" line="12" time="0.500">
      <flakyFailure message="got &lt;10%&gt;">got &lt;10%&gt;&#xA;want `15%`&#xA;at cart.spec.ts:14</flakyFailure>
      <system-out>&#xA;[[ATTACHMENT|test-results/trace.zip]]</system-out>
    </testcase>
  </testsuite>
  <testsuite name="cart.spec.ts" hostname="firefox" tests="1" failures="1" errors="0" skipped="0">
    <properties>
      <property name="sickbay.separator" value=" › "></property>
      <property name="sickbay.lane" value="quarantine"></property>
    </properties>
    <testcase name="cart › checks out �[2J ##[error]" classname="cart.spec.ts" file="cart.spec.ts" line="12" time="0.500">
      <failure message="got &lt;10%&gt;">got &lt;10%&gt;&#xA;want `15%`&#xA;at cart.spec.ts:14</failure>
      <rerunFailure message="got &lt;10%&gt;">got &lt;10%&gt;&#xA;want `15%`&#xA;at cart.spec.ts:14</rerunFailure>
      <system-out>&#xA;[[ATTACHMENT|test-results/trace.zip]]&#xA;[[ATTACHMENT|test-results/trace.zip]]</system-out>
    </testcase>
  </testsuite>
</testsuites>
