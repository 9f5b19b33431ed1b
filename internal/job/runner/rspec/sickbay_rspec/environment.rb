# frozen_string_literal: true

module SickbayRSpec
  # Hides the hook from processes that examples start: an RSpec among them is that example's own business.
  module Environment
    class << self
      # @param users [Hash{String => String}] the user's values of the variables that load hooks
      # @return [Object] what the block returns
      def unhooked(users)
        hooked = environments.map { |env| [env, env.slice(*users.keys)] }
        environments.each { |env| unhook(env, users) }
        yield
      ensure
        hooked&.each { |env, variables| env.update(variables) }
      end

      private

      # Bundler keeps a copy from before it started, for with_unbundled_env.
      def environments
        defined?(Bundler::ORIGINAL_ENV) ? [ENV, Bundler::ORIGINAL_ENV].reject(&:frozen?) : [ENV]
      end

      def unhook(env, users)
        users.merge(ruby_variables(env)).each { |name, value| value.empty? ? env.delete(name) : env[name] = value }
      end

      # Bundler has added to these since the user set them, so only sickbay's part is taken out.
      def ruby_variables(env)
        {
          'RUBYOPT' => env.fetch('RUBYOPT', '').split.grep_v(/\A-r.*sickbay_rspec\z/).join(' '),
          'RUBYLIB' => env.fetch('RUBYLIB', '').split(File::PATH_SEPARATOR)
                          .reject { |folder| File.identical?(folder, SOURCE) }.join(File::PATH_SEPARATOR)
        }
      end
    end
  end
end
