# frozen_string_literal: true

module SickbayMinitest
  # A test as sickbay names it. Its scope is its class, as in the JUnit reports that Minitest's plugins write.
  Test = Struct.new(:suite, :method_name, :scope, :path, :ordinal, :file, :line, :action) do
    include Sickbay::Named

    alias_method :source_file, :file

    # @return [String] a name that no other test of the run has
    def key
      @key ||= "#{scope}##{path.last}#{" ##{ordinal + 1}" if ordinal.positive?}"
    end

    # @return [Array<String>] none, as Minitest has only the words in titles
    def tags
      []
    end

    # sickbay has tidied a rule's scope as it would a path, and the name of a spec may look like one.
    #
    # @param name [String] a rule's scope
    # @return [Boolean]
    def within?(name)
      name == file || name.delete('./\\\\') == scope.delete('./\\\\')
    end

    # @return [String, nil] what starts the message of its failure, if that is to be muted
    def note
      Sickbay.request['notes'][action]
    end

    # @return [Boolean] whether it loses its retries
    def once?
      !note.nil? && action != 'watch'
    end

    # @return [Hash{Symbol => Object}] what every attempt says of it
    def fields
      { key: key, scope: scope, path: path, ordinal: ordinal, file: file, line: line, action: action }
    end
  end

  # All the tests that were loaded, so that no filter shifts an ordinal.
  class Catalog
    # A spec's method has its position before its description. That changes whenever an earlier one is added.
    POSITION = /\Atest_\d{4,}_(?=.)/m.freeze

    # @return [Sickbay::Rules]
    attr_reader :rules

    # A suite is not asked for its runnable methods, since shuffling those would change the order that a seed gives.
    #
    # @param suites [Array<Class>]
    def initialize(suites)
      @rules = Sickbay::Rules.new(Sickbay.request)
      @by_suite = {}.compare_by_identity
      @by_key = {}
      @namesakes = Hash.new(-1)
      @files = {}
      suites.each { |suite| suite.methods_matching(/^test_/).sort.each { |name| test(suite, name) } }
      @ruled_files = @by_key.values.reject { |test| test.action == 'run' }.group_by(&:file)
    end

    # @return [Test] which is added if its suite has some other way to find its tests, as a benchmark has
    def test(suite, name)
      (@by_suite[suite] ||= {})[name.to_s] ||= add(suite, name.to_s)
    end

    # @return [Test, nil]
    def known(suite, name)
      @by_suite.dig(suite, name.to_s)
    end

    # @param key [String, nil] the test's, unless some plugin made the result
    # @param result [Minitest::Result]
    # @return [Test, nil]
    def test_of(key, result)
      @by_key[key] || @by_key.each_value.find { |test| test.method_name == result.name && test.suite.name == result.klass }
    end

    # @return [Array<String>]
    def scopes
      @by_key.values.map(&:scope)
    end

    # @return [Boolean]
    def empty?
      @by_key.empty?
    end

    # @param ours [Hash{String => Boolean}] whether each scope is this shard's
    def keep(ours)
      @by_key.each_value { |test| test.action = 'omit' unless ours[test.scope] }
    end

    # @return [Boolean] whether a suite has tests, and all of them are omitted
    def omits?(suite)
      @by_suite.key?(suite) && wanted_in(suite).empty?
    end

    # @return [Array<Test>] those of a suite's tests that are not omitted
    def wanted_in(suite)
      @by_suite.fetch(suite, {}).values.reject { |test| test.action == 'omit' }
    end

    # @return [Boolean] whether a rule picks any test of a test's file
    def ruled_file?(test)
      @ruled_files.key?(test.file)
    end

    private

    def add(suite, name)
      file, line = place(suite, name)
      scope = Sickbay::Json.utf8((suite.name || file).to_s)
      path = [title(suite, name)]
      ordinal = @namesakes[[scope, Sickbay::Named.lasting(path)]] += 1
      test = Test.new(suite, name, scope, path, ordinal, file, line)
      test.action = @rules.action(test)
      @by_key[test.key] = test
    end

    def title(suite, name)
      spec = defined?(Minitest::Spec::DSL) && suite.is_a?(Minitest::Spec::DSL)
      title = Sickbay::Json.utf8(name)
      spec ? title.sub(POSITION, '') : title
    end

    # A test that a gem defines has no place in the repository.
    def place(suite, name)
      source, line = suite.instance_method(name).source_location if suite.method_defined?(name)
      file = source && (@files[source] ||= Sickbay.relative(source, Sickbay::DIRECTORY))
      file && !File.absolute_path?(file) ? [file, line] : ['', 0]
    end
  end
end
