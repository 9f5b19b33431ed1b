# frozen_string_literal: true

module Sickbay
  # Hides all hooks from processes that tests start: a runner among them is that test's own business.
  module Environment
    @in_session = false

    class << self
      # Yields for the run of a session.
      #
      # @return [Object] what the block returns
      def unhooked
        @in_session = true
        names = Sickbay.armed['changes'].map { |change| change['name'] }
        hooked = environments.map { |env| [env, env.slice(*names)] }
        environments.each { |env| disarm(env) }
        yield
      ensure
        @in_session = false
        hooked&.each { |env, variables| env.update(variables) }
      end

      # @return [Boolean] whether a runner that starts now is started by a test, in this process or under a runner with no hook
      def inside_test?
        @in_session || Sickbay.armed['markers'].any? { |name, value| ENV.fetch(name, '') != value } || inside_go_test?
      end

      # @return [String] the name of the environment, such as one of tox's, in which this runner has started
      def label
        changed = Sickbay.armed['labels'].find { |before| !['', before['value']].include?(ENV.fetch(before['name'], '')) }
        changed ? ENV.fetch(changed['name']) : ''
      end

      private

      # A test of Go's sets no marker, but has its go before the shims on PATH.
      def inside_go_test?
        folders = ENV.fetch('PATH', '').split(File::PATH_SEPARATOR)
        earlier = folders.take(folders.index(File.join(FOLDER, 'bin')) || 0)
        earlier.any? { |folder| File.file?(File.join(folder, 'go')) } && system(*Sickbay.armed['askWithinTest'])
      end

      # Bundler keeps a copy from before it started, for with_unbundled_env.
      def environments
        defined?(Bundler::ORIGINAL_ENV) ? [ENV, Bundler::ORIGINAL_ENV].reject(&:frozen?) : [ENV]
      end

      def disarm(env)
        Sickbay.armed['changes'].reverse_each do |change|
          name = change['name']
          before = env.fetch(name, '')
          value = undone(change, before)
          next if value == before

          value.empty? ? env.delete(name) : env[name] = value
        end
      end

      # Bundler and scripts have added to the variables since they were armed, so only sickbay's part is taken out.
      def undone(change, value)
        separator = change['separator']
        return value == change['added'] ? change['was'] : value if separator.empty?

        item = "#{separator}#{change['added']}#{separator}"
        padded = "#{separator}#{value}#{separator}"
        padded = padded.sub(item, separator) while padded.include?(item)
        padded.delete_prefix(separator).delete_suffix(separator)
      end
    end
  end
end
